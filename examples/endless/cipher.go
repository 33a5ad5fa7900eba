package endless

import "slices"

// isInit reports whether a packet has the one id that is never enciphered.
func isInit(packet []byte) bool { return packet[0] == 0xff && packet[1] == 0xff }

// encipher scrambles a packet in place. The key is a small number, called the multiple.
func encipher(packet []byte, multiple byte) {
	reverseMultiples(packet, multiple)
	for i, b := range slices.Clone(packet) {
		packet[woven(i, len(packet))] = flip(b)
	}
}

func decipher(packet []byte, multiple byte) {
	scrambled := slices.Clone(packet)
	for i := range packet {
		packet[i] = flip(scrambled[woven(i, len(packet))])
	}
	reverseMultiples(packet, multiple)
}

// woven returns where byte i of n goes. The first half takes the even places, and the second
// half comes back through the odd ones.
func woven(i, n int) int { return min(2*i, 2*(n-i)-1) }

// flip turns the top bit over, except where that would make or unmake a zero.
func flip(b byte) byte {
	if b&0x7f == 0 {
		return b
	}
	return b ^ 0x80
}

// reverseMultiples reverses each run of bytes that the multiple divides. It undoes itself.
func reverseMultiples(packet []byte, multiple byte) {
	if multiple == 0 {
		return
	}
	start := 0
	for i := range len(packet) + 1 {
		if i == len(packet) || packet[i]%multiple != 0 {
			slices.Reverse(packet[start:i])
			start = i + 1
		}
	}
}
