import { signal } from "@preact/signals";
import type { VNode } from "preact";
import type { Cell } from "./protocol";

/** The dialog that is open. */
export const dialog = signal<VNode>();

/** Shows a dialog, in the place of any other. */
export function openDialog(next: VNode) {
	dialog.value = next;
}

export function closeDialog() {
	dialog.value = undefined;
}

/** The cell whose picker is open. */
export const picking = signal<Cell>();
