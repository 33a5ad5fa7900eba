const table = Int32Array.from({ length: 256 }, (_, byte) => {
	let crc = byte;
	for (let i = 0; i < 8; i++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
	return crc;
});

/** Returns the low bits of the CRC-32 of IEEE 802.3, which is the one that zlib has. */
export function crc32(data: Uint8Array, bits: number): number {
	let crc = -1;
	for (const byte of data) crc = (crc >>> 8) ^ table[(crc ^ byte) & 0xff]!;
	return (~crc >>> 0) % 2 ** bits;
}
