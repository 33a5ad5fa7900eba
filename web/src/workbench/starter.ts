export const starterSchema = `// A made-up game to start from. Change anything.
protocol mygame {
	transport tcp
	port 4747
	endian big
	framing length
}

group Packet {
	length: u16 = size(rest) + 2
	tag id: u8
}

enum Facing: u2 {
	north = 0
	east  = 1
	south = 2
	west  = 3
}

// Spawn puts a player on the map.
message Spawn = Packet(1) from server {
	name:    [u8]utf8
	running: bit
	facing:  Facing
	health:  u5 in 0..20 // In half hearts.
	x:       i16         // Tiles east of the middle.
	y:       i16
	unknown: [..]byte opaque
}
`;

/** One Spawn of that game. */
export const starterHex = "00 10 01 03 41 6e 6e b1 01 f4 ff fb 3f c0 00 00";
