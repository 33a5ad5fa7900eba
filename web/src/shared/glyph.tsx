const paths = {
	alert: "M12 4 2.5 20h19zM12 10v4M12 17v.1",
	check: "m5 12.5 4.5 4.5L19 7.5",
	close: "m6 6 12 12M18 6 6 18",
	copy: "M9 9h11v11H9zM5 15H4V4h11v1",
	download: "M12 4v11m-5-4 5 5 5-5M5 20h14",
	eye: "M2 12c5-9 15-9 20 0-5 9-15 9-20 0zm7.5 0a2.5 2.5 0 1 0 5 0 2.5 2.5 0 0 0-5 0",
	keyboard: "M2.5 6h19v12h-19zM7 10h.1M12 10h.1M17 10h.1M8 14h8",
	link: "m9.5 14.5 5-5M11 6.5l1.5-1.5a4.5 4.5 0 0 1 6.5 6.5L17.5 13M13 17.5 11.5 19A4.5 4.5 0 0 1 5 12.5L6.5 11",
	lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
	moon: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7.5 7.5 0 0 0 20 14.5z",
	pause: "M8 5v14M16 5v14",
	play: "M7 5v14l12-7z",
	redo: "m15 5 5 5-5 5M20 10H9a5 5 0 0 0 0 10h3",
	restart: "M4 4v5h5M4.5 9A8 8 0 1 1 4 13",
	settings: "M4 7h9m4 0h3M4 17h3m4 0h9M13 7a2 2 0 1 0 4 0 2 2 0 0 0-4 0M7 17a2 2 0 1 0 4 0 2 2 0 0 0-4 0",
	sun: "M8 12a4 4 0 1 0 8 0 4 4 0 0 0-8 0M12 2v2m0 16v2M2 12h2m16 0h2M5 5l1.4 1.4m11.2 11.2L19 19M5 19l1.4-1.4M17.6 6.4 19 5",
	undo: "m9 5-5 5 5 5M4 10h11a5 5 0 0 1 0 10h-3",
	upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
	wire: "M2 16h5.5V8h9v8H22",
	zoom: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 0 0-13 0M15.5 15.5 21 21M8 10.5h5M10.5 8v5",
};

/** One of the above, or the path of a page's own drawing, on the same grid of 24 by 24. */
export type GlyphName = keyof typeof paths | `M${string}`;

/** A line drawing for a control. It is silent: the control has the name. */
export function Glyph({ name }: { name: GlyphName }) {
	return (
		<svg class="glyph" viewBox="0 0 24 24" aria-hidden="true">
			<path d={name in paths ? paths[name as keyof typeof paths] : name} />
		</svg>
	);
}
