import type { ComponentChildren } from "preact";
import { Glyph, type GlyphName } from "./glyph";

interface Pressable {
	onClick?: () => void;
	disabled?: boolean;
	pressed?: boolean;
}

interface ButtonProps extends Pressable {
	glyph?: GlyphName;
	tone?: "primary" | "danger";
	submit?: boolean;
	children: ComponentChildren;
}

export function Button({ glyph, tone, submit, pressed, children, ...rest }: ButtonProps) {
	return (
		<button type={submit ? "submit" : "button"} class={classes("button", tone)} aria-pressed={pressed} {...rest}>
			{glyph && <Glyph name={glyph} />}
			{children}
		</button>
	);
}

export function IconButton({ glyph, label, pressed, ...rest }: Pressable & { glyph: GlyphName; label: string }) {
	return (
		<button type="button" class="button quiet" title={label} aria-label={label} aria-pressed={pressed} {...rest}>
			<Glyph name={glyph} />
		</button>
	);
}

interface SwitchProps {
	label: string;
	help?: string;
	on: boolean;
	disabled?: boolean;
	onChange: (on: boolean) => void;
}

/** A checkbox that shows on and nothing else, so that a change that fails never looks done. */
export function Switch({ label, help, on, disabled, onChange }: SwitchProps) {
	const ask = (box: HTMLInputElement) => {
		box.checked = on;
		onChange(!on);
	};
	return (
		<label class="switch">
			<input type="checkbox" checked={on} disabled={disabled} onChange={(e) => ask(e.currentTarget)} />
			<span>
				{label}
				{help && <small>{help}</small>}
			</span>
		</label>
	);
}

interface PanelProps {
	title: string;
	class?: string;
	/** What stands to the right of the title. */
	aside?: ComponentChildren;
	children: ComponentChildren;
}

export function Panel({ title, aside, children, class: name }: PanelProps) {
	return (
		<section class={classes("panel", name)} aria-label={title}>
			<header>
				<h2 class="caption">{title}</h2>
				{aside}
			</header>
			{children}
		</section>
	);
}

/** Joins the class names that apply. */
export function classes(...names: (string | false | undefined)[]): string {
	return names.filter(Boolean).join(" ");
}
