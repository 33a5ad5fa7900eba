import "./shell.css";
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Glyph } from "./glyph";
import { lockedOut, read } from "./operator";
import { stored } from "./stored";
import { ThemeButton } from "./theme";
import { Toasts } from "./toast";

/** The last part of this page's address, which is empty for the overview. */
export const currentPage = location.pathname.slice(location.pathname.lastIndexOf("/") + 1);

// Kept, so that the bar does not blink from page to page.
const pages = stored<{ path: string; title: string }[]>("console.pages", [], "sessionStorage");
const admitted = signal(false);
const refusal = signal("");

read<typeof pages.value>("api/pages").then(
	(list) => {
		pages.value = list;
		admitted.value = true;
	},
	(error: Error) => (refusal.value = error.message),
);

interface ShellProps {
	/** What stands at the right of the bar. */
	tools?: ComponentChildren;
	children: ComponentChildren;
}

/**
 * The frame of each of the operator's pages: the navigation, the theme and the toasts. The children are mounted only
 * while the token is good. They are items of a flex column as high as the window.
 */
export function Shell({ tools, children }: ShellProps) {
	if (lockedOut.value || refusal.value) {
		return (
			<main class="shut-out stack">
				<Glyph name="lock" />
				<h1>{lockedOut.value ? "This page needs the console's link" : "The console cannot be opened"}</h1>
				<p class="muted">
					{lockedOut.value ? "Open the link that retrowire printed. It is new at each start." : refusal.value}
				</p>
			</main>
		);
	}
	return (
		<div class="shell">
			<header class="bar">
				<span class="brand row">
					<Glyph name="wire" />
					retrowire
				</span>
				<nav>
					{pages.value.map(({ path, title }) => (
						<a key={path} href={`./${path}`} aria-current={path === currentPage ? "page" : undefined}>
							{title}
						</a>
					))}
				</nav>
				<div class="row">
					{tools}
					<ThemeButton />
				</div>
			</header>
			{admitted.value && children}
			<Toasts />
		</div>
	);
}
