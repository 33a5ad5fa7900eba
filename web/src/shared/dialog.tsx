import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, classes, IconButton } from "./controls";

interface DialogProps {
	title: string;
	class?: string;
	onClose: () => void;
	/** It holds something that would be lost, so a click outside it does nothing. */
	persistent?: boolean;
	/** Runs once it has its size, and before it is painted. */
	onOpen?: (dialog: HTMLDialogElement) => void;
	children: ComponentChildren;
}

/** A modal window, open for as long as it is rendered. Escape or a click outside it closes it. */
export function Dialog({ title, onClose, onOpen, persistent, children, class: name }: DialogProps) {
	const ref = useRef<HTMLDialogElement>(null);
	useLayoutEffect(() => {
		const dialog = ref.current;
		if (!dialog) return;
		const opener = document.activeElement;
		dialog.showModal();
		onOpen?.(dialog);
		return () => {
			dialog.close();
			if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
		};
	}, []);

	// The second half of a double click on what opened it must neither close it nor press a button in it.
	const clickedSinceOpen = useRef(false);
	const ignoreOpeningClick = (event: MouseEvent) => {
		clickedSinceOpen.current ||= event.detail <= 1;
		if (clickedSinceOpen.current) return;
		event.preventDefault();
		event.stopImmediatePropagation();
	};
	return (
		<dialog
			ref={ref}
			class={classes("dialog", name)}
			aria-label={title}
			onCancel={onClose}
			onMouseDownCapture={ignoreOpeningClick}
			onClickCapture={ignoreOpeningClick}
			onMouseDown={(e) => e.target === e.currentTarget && !persistent && onClose()}
		>
			<div class="stack">
				<h2>{title}</h2>
				{children}
				<span class="close">
					<IconButton glyph="close" label="Close" onClick={onClose} />
				</span>
			</div>
		</dialog>
	);
}

interface ConfirmProps {
	title: string;
	/** The label of the button that does it. */
	action: string;
	onConfirm: () => void;
	onClose: () => void;
	children: ComponentChildren;
}

/** Asks before something is destroyed. The focus starts on Cancel. */
export function Confirm({ title, action, onConfirm, onClose, children }: ConfirmProps) {
	const confirm = () => {
		onClose();
		onConfirm();
	};
	return (
		<Dialog title={title} onClose={onClose}>
			<p>{children}</p>
			<footer>
				<Button onClick={onClose}>Cancel</Button>
				<Button tone="danger" onClick={confirm}>
					{action}
				</Button>
			</footer>
		</Dialog>
	);
}
