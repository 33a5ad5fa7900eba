import { signal } from "@preact/signals";
import type { Cell } from "./protocol";

/** The dialog that is open. */
export const dialog = signal<"join" | "share" | "settings" | "keys" | "reset" | undefined>();
export const closeDialog = () => (dialog.value = undefined);

/** The cell whose picker is open. */
export const picking = signal<Cell>();
