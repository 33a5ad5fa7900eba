import { classes } from "../shared/controls";
import { type Art, circle } from "./drawings";

interface IconProps {
	art: Art;
	/** Its name, unless what it sits in has that. */
	label?: string;
	vertical?: boolean;
}

export function Icon({ art, label, vertical }: IconProps) {
	return (
		<svg
			class={classes("icon", art.hue, art.turns && "turns")}
			viewBox="0 0 24 24"
			role="img"
			aria-label={label}
			aria-hidden={!label}
		>
			{label && <title>{label}</title>}
			<Shapes art={art} vertical={vertical} />
		</svg>
	);
}

export function Shapes({ art, vertical }: IconProps) {
	return (
		<g transform={vertical && art.turns ? "rotate(90 12 12)" : undefined}>
			{art.fill && <path class="fill" d={art.fill} />}
			{art.line && <path class="line" d={art.line} />}
			{art.letter && (
				<text class="letter" x={art.letterAt ?? 12} y="18">
					{art.letter}
				</text>
			)}
			{art.tag && (
				<text class="tag" x="25" y="23">
					{art.tag}
				</text>
			)}
			{art.barred && <path class="bar" d={`${circle(19, 18.5, 5.5)}M15.5 17.3h7v2.4h-7z`} />}
		</g>
	);
}
