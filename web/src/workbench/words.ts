// The words of the schema language, and which of them may be typed where.

const list = (words: string) => words.split(" ");

const declarations = list("protocol const feature type enum flags struct group message reserved session extern");
const settings = list("transport port endian framing initialisms");
const statements = list("if else switch case include pad align remember tag flag example");
const attributes = list("in max terminated default preset secret public opaque compressed");
const measures = list("count size packed tag untrusted recall");
const others = list("from version checked optional until remaining has not and or");

const builtInTypes = list(
	"u8 u16 u32 u64 i8 i16 i32 i64 u16le u16be u32le u32be f32 f64 leb16 leb32 leb64 c16 c32 c64 " +
		"bit bool byte ipv4 ipv4le utf8 utf16 utf16le utf16be latin1 mutf8",
);

export const keywords = new Set([...declarations, ...settings, ...statements, ...attributes, ...measures, ...others]);

/** Integers have any width, so the list of built-in types is not all of them. */
export const isType = (word: string) => /^[A-Z]|^[uif]\d+(le|be)?$/.test(word) || builtInTypes.includes(word);

export interface Suggestion {
	label: string;
	type: "keyword" | "type" | "variable";
}

const as = (type: Suggestion["type"], labels: string[]) => [...new Set(labels)].map((label) => ({ label, type }));

const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1] ?? "");

const withoutCommentsAndText = (text: string) => text.replace(/\/\/.*|"(?:[^"\\\n]|\\.)*"/g, "");

/** What follows a setting's name. */
const settingValues: Record<string, string[]> = {
	transport: list("tcp udp"),
	endian: list("big little"),
	framing: list("length id datagram"),
	from: list("client server both"),
};

/**
 * Returns what may be typed after some text, which ends where the word that is being typed begins. The whole schema
 * gives the names that are declared in it.
 */
export function suggest(before: string, schema: string): Suggestion[] {
	const code = withoutCommentsAndText(before);
	const line = before.slice(before.lastIndexOf("\n") + 1);
	const statement = code.split(/[\n;{}]/).at(-1) ?? "";
	if (line.includes("//") || statement.includes('"')) return [];

	const declared = (kinds: string) => captures(schema, new RegExp(`^\\s*(?:${kinds})\\s+(\\w+)`, "gm"));
	const topLevel = [...code.matchAll(/^(\w+)\b.*\{/gm)].at(-1);
	const inBlock = code.split("{").length > code.split("}").length;
	const fields = as("variable", captures(code.slice(topLevel?.index), /(\w+):/g));
	const values = settingValues[/(\w+)\s+$/.exec(statement)?.[1] ?? ""];

	if (statement.trim() === "") {
		return as("keyword", !inBlock ? declarations : topLevel?.[1] === "protocol" ? settings : statements);
	}
	if (values) return as("keyword", values);
	if (/^\s*(message|group|reserved)\s[^:]*[=,]\s*$/.test(statement)) return as("type", declared("group"));
	if (/^\s*include\s+$/.test(statement)) return as("type", declared("struct"));
	if (/^\s*(else\s+)?(if|switch)\s|[[(][^\])]*$/.test(statement)) {
		return [...fields, ...as("variable", declared("const|feature")), ...as("type", builtInTypes.slice(0, 3))];
	}
	if (/(:|^\s*type\s+\w+\s*=)\s*(optional\s+|\[[^\]]*\])*$/.test(statement)) {
		return as("type", [...builtInTypes, ...declared("type|enum|flags|struct|group|extern")]);
	}
	if (/:.*=\s*$/.test(statement)) return as("keyword", measures);
	return /:.*\s$/.test(statement) ? as("keyword", attributes) : [];
}
