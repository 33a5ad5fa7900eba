import { Button } from "../shared/controls";
import type { Detail, Span } from "./api";
import type { FieldMap } from "./field-map";
import { glyphs, length, offset } from "./format";
import { BinaryByte } from "./hex";
import { Value } from "./tree";

/** How many bytes of a field are shown bit by bit. */
const stripBytes = 5;

/** All that is known of the field or the byte that is lit, or else of the message. */
export function Explanation({ fieldMap, onFilter }: { fieldMap: FieldMap; onFilter?: (filter: string) => void }) {
	const [spot, lit] = [fieldMap.spot.value, fieldMap.lit.value];
	const field = fieldMap.fields[spot?.field ?? -1];
	if (!lit) return <AboutMessage detail={fieldMap.detail} />;
	const unknown = !field || field.style === "bytes";
	const byte = (spot?.place?.bit ?? lit.start) >> 3;
	const documented = fieldMap
		.ancestry(spot?.field)
		.map((i) => fieldMap.fields[i])
		.find((each) => each?.doc);
	const { filter } = field ?? {};
	return (
		<footer class="explanation">
			<div class="about">
				<p class="title">
					<b>{field?.path ?? (fieldMap.isUnread(lit.buffer, lit.end - 1) ? "Not read" : "Padding")}</b>
					{field && <Value field={field} />}
					{field && <Hexadecimal text={field.value} />}
				</p>
				<p class="muted">
					{field?.type && <code>{field.type}</code>}
					{lit.start >= 0 && <span class="place">{placeOf(lit)}</span>}
				</p>
				{field?.mark && <p class="warning">{field.mark}</p>}
				<p class="comment">
					{documented && documented !== field && <span class="muted">{documented.name}:</span>}
					{documented?.doc}
				</p>
			</div>
			<div class="aside">
				{lit.end > lit.start &&
					(unknown ? (
						<Readings fieldMap={fieldMap} buffer={spot?.place?.buffer ?? lit.buffer} index={byte} />
					) : (
						<Strip fieldMap={fieldMap} lit={lit} />
					))}
				{filter && onFilter && spot?.field === fieldMap.pinned.value?.field && (
					<Button glyph={glyphs.filter} onClick={() => onFilter(filter)}>
						Filter by this value
					</Button>
				)}
			</div>
		</footer>
	);
}

function placeOf({ buffer, start, end }: Span): string {
	return end === start ? "not sent" : `${length(end - start)} at ${buffer ? "+" : ""}${offset(start)}`;
}

function Hexadecimal({ text }: { text: string }) {
	return /^\d{2,}$/.test(text) ? (
		<span class="value" data-style="framing">
			0x{BigInt(text).toString(16)}
		</span>
	) : null;
}

function AboutMessage({ detail }: { detail: Detail }) {
	const { failure, guessed, note, doc, secrets } = detail;
	return (
		<footer class="explanation">
			<div class="about">
				{failure && (
					<p class="failure">
						Reading stopped at byte {offset(failure.bit)}
						{failure.path && `, in ${failure.path}`}: {failure.cause}.
					</p>
				)}
				{guessed && <p class="warning">Guessed, since {guessed}.</p>}
				{note && <p>Its source notes: {note}</p>}
				{secrets === "missing" && <p class="warning">The source does not have its secrets.</p>}
				<p class="comment">{doc}</p>
				<p class="muted">Point at a field or a byte to see the other. A click keeps it lit.</p>
			</div>
		</footer>
	);
}

function Strip({ fieldMap, lit }: { fieldMap: FieldMap; lit: Span }) {
	const first = lit.start >> 3;
	const count = Math.min(Math.ceil(lit.end / 8), fieldMap.size(lit.buffer)) - first;
	return (
		<div class="strip">
			{Array.from({ length: Math.min(count, stripBytes) }, (_, i) => (
				<BinaryByte key={i} fieldMap={fieldMap} buffer={lit.buffer} index={first + i} lit={lit} />
			))}
			{count > stripBytes && "…"}
		</div>
	);
}

const readers: [name: string, size: number, read: (view: DataView, little: boolean) => number][] = [
	["u16", 2, (view, little) => view.getUint16(0, little)],
	["i16", 2, (view, little) => view.getInt16(0, little)],
	["u32", 4, (view, little) => view.getUint32(0, little)],
	["f32", 4, (view, little) => Number(view.getFloat32(0, little).toPrecision(6))],
];

/** What the bytes from here on would be as each kind of number, for where the schema does not say. */
function Readings({ fieldMap, buffer, index }: { fieldMap: FieldMap; buffer: number; index: number }) {
	const bytes = [0, 1, 2, 3].map((i) => fieldMap.byte(buffer, index + i));
	const view = new DataView(Uint8Array.from(bytes).buffer);
	const possible = readers.filter(([, size]) => !bytes.slice(0, size).some(Number.isNaN));
	if (Number.isNaN(bytes[0])) return null;
	return (
		<table class="readings">
			<tbody>
				<tr>
					<th>at {index}</th>
					<th>u8</th>
					{possible.map(([name]) => (
						<th key={name}>{name}</th>
					))}
				</tr>
				{[false, true].map((little) => (
					<tr key={little}>
						<th>{little ? "little" : "big"}</th>
						<td>{bytes[0]}</td>
						{possible.map(([name, , read]) => (
							<td key={name}>{read(view, little)}</td>
						))}
					</tr>
				))}
			</tbody>
		</table>
	);
}
