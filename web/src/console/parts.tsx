import type { ComponentChildren } from "preact";
import { classes, IconButton } from "../shared/controls";
import { copyText } from "../shared/transfer";
import { tint } from "./format";
import { report } from "./live";

export const glyphs = {
	add: "M12 5v14M5 12h14",
	broadcast: "M4 10v4h3l8 5V5l-8 5zM19 9a4.5 4.5 0 0 1 0 6",
} as const;

interface HeadingProps {
	title: string;
	facts: (string | false | undefined)[];
	/** The page's own buttons. */
	children?: ComponentChildren;
}

export function Heading({ title, facts, children }: HeadingProps) {
	return (
		<header class="heading row wrap">
			<div>
				<h1>{title}</h1>
				<p class="muted">{facts.filter(Boolean).join(" · ")}</p>
			</div>
			{children}
		</header>
	);
}

export const copy = (text: string, what: string) => report(copyText(text), `Copied the ${what}.`);

export function CopyButton({ text, what }: { text: string; what: string }) {
	return <IconButton glyph="copy" label={`Copy the ${what}`} onClick={() => copy(text, what)} />;
}

interface ActionProps {
	/** Whom or what it acts on, for those who do not see the row. */
	on: string;
	danger?: boolean;
	onClick: () => void;
	children: string;
}

/** A small button in a row. It ignores the second half of a double click, which would undo it or hit another row. */
export function Action({ on, danger, onClick, children }: ActionProps) {
	return (
		<button
			type="button"
			class={classes("action", danger && "danger")}
			aria-label={`${children}: ${on}`}
			onClick={(event) => event.detail <= 1 && onClick()}
		>
			{children}
		</button>
	);
}

/** The colour of a game or a player. */
export const Swatch = ({ of }: { of: string }) => <i class="swatch" style={tint(of)} />;

export function Tag({ hue, children }: { hue: "green" | "gold" | "orange" | "red"; children: ComponentChildren }) {
	return (
		<span class="tag" style={{ "--hue": `var(--${hue})` }}>
			{children}
		</span>
	);
}

export const Empty = ({ children }: { children: ComponentChildren }) => <p class="empty muted">{children}</p>;
