import type { Signal } from "@preact/signals";
import { clamp } from "./format";

/** The handle between the halves of a .split, which sets the upper one's share of the height. */
export function Splitter({ share, label }: { share: Signal<number>; label: string }) {
	const set = (to: number) => (share.value = clamp(to, 0.12, 0.85));
	return (
		<hr
			class="splitter"
			tabIndex={0}
			aria-label={label}
			aria-valuenow={Math.round(share.value * 100)}
			onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
			onPointerMove={({ currentTarget: handle, pointerId, clientY }) => {
				const whole = handle.parentElement?.getBoundingClientRect();
				if (whole && handle.hasPointerCapture(pointerId)) set((clientY - whole.top) / whole.height);
			}}
			onKeyDown={({ key }) => set(share.value + ({ ArrowUp: -0.04, ArrowDown: 0.04 }[key] ?? 0))}
		/>
	);
}
