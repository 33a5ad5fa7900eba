// Bundles each src/PAGE/main.tsx into PAGE.js and PAGE.css, where Go embeds them.
// With --check it writes nothing, and fails if what is there differs.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const dist = "../internal/server/console/pages/dist";
const generated = "/* Code generated from web/src by npm run build. DO NOT EDIT. */";

const pages = readdirSync("src").filter((page) => existsSync(`src/${page}/main.tsx`));
const { outputFiles, metafile } = await build({
	entryPoints: pages.map((page) => ({ in: `src/${page}/main.tsx`, out: page })),
	outdir: dist,
	write: false,
	bundle: true,
	minify: true,
	format: "esm",
	target: ["chrome111", "firefox121", "safari16.4"],
	banner: { js: generated, css: generated },
	metafile: true,
	logLevel: "warning",
});

/** Returns a comment with the licences of the packages in a bundle. packaging/licences.sh prints those of all. */
function licences(bundle) {
	const inputs = Object.keys(metafile.outputs[`${dist}/${bundle}`].inputs);
	const packages = inputs.flatMap((path) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []);
	const namesByText = new Map();
	for (const name of [...new Set(packages)].sort()) {
		const text = readFileSync(`node_modules/${name}/LICENSE`, "utf8").trim();
		namesByText.set(text, [...(namesByText.get(text) ?? []), name]);
	}
	return [...namesByText].map(([text, names]) => `/*! Includes ${names.join(", ")}.\n${text}\n*/\n`).join("");
}

const wanted = new Map();
for (const { path, text } of outputFiles) wanted.set(basename(path), text + licences(basename(path)));
wanted.set("icon.svg", readFileSync("src/shared/icon.svg", "utf8"));
const present = new Map(readdirSync(dist).map((name) => [name, readFileSync(join(dist, name), "utf8")]));
const stale = [...new Set([...wanted.keys(), ...present.keys()])].filter((n) => wanted.get(n) !== present.get(n));

if (!process.argv.includes("--check")) {
	for (const name of stale) {
		if (wanted.has(name)) writeFileSync(join(dist, name), wanted.get(name));
		else rmSync(join(dist, name));
	}
} else if (stale.length > 0) {
	console.error(
		`Stale in internal/server/console/pages/dist: ${stale.join(", ")}. Run npm run build in web/, and commit the result.`,
	);
	process.exit(1);
}
