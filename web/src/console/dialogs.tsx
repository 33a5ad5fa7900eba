import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../shared/controls";
import { Confirm, Dialog } from "../shared/dialog";
import { showError } from "../shared/toast";

const shown = signal<ComponentChildren>(null);

/** Shows a dialog, in the place of any other. */
export const openDialog = (dialog: ComponentChildren) => (shown.value = dialog);
export const closeDialog = () => (shown.value = null);

/** Where dialogs appear. */
export const Dialogs = () => <>{shown.value}</>;

/** Asks before something is destroyed. */
export function ask(title: string, consequence: string, action: string, onConfirm: () => void) {
	openDialog(
		<Confirm title={title} action={action} onConfirm={onConfirm} onClose={closeDialog}>
			{consequence}
		</Confirm>,
	);
}

interface FormProps {
	title: string;
	/** The label of the button that submits it. */
	action: string;
	tone?: "primary" | "danger";
	/** Is given the fields' values by name. The dialog stays, and shows why, if it throws. */
	onSubmit: (field: (name: string) => string) => Promise<unknown>;
	children: ComponentChildren;
}

export function Form({ title, action, tone = "primary", onSubmit, children }: FormProps) {
	const [busy, setBusy] = useState(false);
	const [refusal, setRefusal] = useState("");
	const submit = async (form: HTMLFormElement) => {
		const values = new FormData(form);
		const self = shown.value;
		setBusy(true);
		try {
			await onSubmit((name) => String(values.get(name) ?? ""));
			if (shown.value === self) closeDialog();
		} catch (error) {
			if (shown.value !== self) showError(error); // It was closed while the request was under way.
			setRefusal((error as Error).message);
			setBusy(false);
		}
	};
	return (
		<Dialog title={title} onClose={closeDialog} persistent>
			<form
				class="stack"
				onSubmit={(event) => {
					event.preventDefault();
					submit(event.currentTarget);
				}}
			>
				{children}
				{refusal && (
					<p class="refusal" role="alert">
						{refusal}
					</p>
				)}
				<footer>
					<Button onClick={closeDialog}>{busy ? "Close" : "Cancel"}</Button>
					<Button submit tone={tone} disabled={busy}>
						{action}
					</Button>
				</footer>
			</form>
		</Dialog>
	);
}

interface FieldProps {
	label: string;
	name: string;
	help?: string;
	required?: boolean;
	maxLength?: number;
	secret?: boolean;
}

export function Field({ label, help, secret, ...input }: FieldProps) {
	return (
		<label class="field">
			{label}
			<input
				class="input"
				{...(secret ? ({ type: "password", autocomplete: "new-password" } as const) : { autocomplete: "off" })}
				{...input}
			/>
			{help && <small class="muted">{help}</small>}
		</label>
	);
}

export function Tick({ name, label, checked }: { name: string; label: string; checked?: boolean }) {
	return (
		<label class="switch">
			<input type="checkbox" name={name} defaultChecked={checked} />
			{label}
		</label>
	);
}

/** A choice of how long something lasts, in hours; the first is chosen. */
export function Term({ choices }: { choices: Record<string, number> }) {
	return (
		<label class="field">
			Lasts
			<select class="input" name="hours">
				{Object.entries(choices).map(([label, hours]) => (
					<option key={label} value={hours}>
						{label}
					</option>
				))}
			</select>
		</label>
	);
}

/** Returns when a Term ends, or nothing for one of 0 hours. */
export const endOfTerm = (field: (name: string) => string) =>
	Number(field("hours")) ? new Date(Date.now() + Number(field("hours")) * 3_600_000).toISOString() : undefined;
