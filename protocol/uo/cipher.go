package uo

import (
	"bytes"
	"crypto/cipher"
	"crypto/md5"
	"crypto/subtle"
	"encoding/binary"

	"golang.org/x/crypto/twofish" //nolint:staticcheck // The protocol dictates it.

	"github.com/retrowire/retrowire/wire"
)

// The ciphers of clients after 2.0.3. Each is a key stream that follows from the
// seed, which is sent in the clear, so none of them keeps a secret.

// A loginCipher covers what the client sends on the login connection.
type loginCipher struct {
	lo, hi       uint32
	loKey, hiKey uint32
}

func newLoginCipher(seed uint32, v wire.Version) *loginCipher {
	a, b, c := uint32(uint16(v>>48)), uint32(uint16(v>>32)), uint32(uint16(v>>16))
	return &loginCipher{
		lo:    (^seed^0x1357)<<16 | (seed^0xaaaa)&0xffff,
		hi:    (seed^0x43210000)>>16 | (^seed^0xabcdffff)&0xffff0000,
		loKey: ((a<<9|c)<<10|b)*8 ^ c*c*0xc00 ^ b*b ^ b*0x6800000 ^ c*0x1c0000 ^ 0xa31d527f,
		hiKey: (((a<<9|b)<<10|c)^(c*c)<<5)<<4 ^ b*b ^ b*0xb000000 ^ c*0x380000 ^ 0x2c13a5fd,
	}
}

func (c *loginCipher) XORKeyStream(dst, src []byte) {
	lo, hi := c.lo, c.hi
	for i, b := range src {
		dst[i] = b ^ byte(lo)
		half := (hi>>1 | lo<<31) ^ (c.hiKey - 1)
		lo, hi = (lo>>1|hi<<31)^c.loKey, (half>>1|lo<<31)^c.hiKey
	}
	c.lo, c.hi = lo, hi
}

// A gameCipher covers one direction of the game connection. It is a table that
// is used over and over.
type gameCipher struct {
	table   [256]byte
	used    int
	renewal cipher.Block // if not nil, encrypts the table before each new use
}

// newGameCipher returns the cipher for what from sends.
func newGameCipher(seed uint32, from wire.Side) *gameCipher {
	key := bytes.Repeat(binary.BigEndian.AppendUint32(nil, seed), 4)
	c := new(gameCipher)
	c.renewal, _ = twofish.NewCipher(key) // It fails only for a key of another size.
	for i := range c.table {
		c.table[i] = byte(i)
	}
	c.renew()
	if from == wire.Server {
		digest := md5.Sum(c.table[:])
		copy(c.table[:], bytes.Repeat(digest[:], len(c.table)/md5.Size))
		c.renewal = nil
	}
	return c
}

func (c *gameCipher) renew() {
	c.used = 0
	for i := 0; c.renewal != nil && i < len(c.table); i += twofish.BlockSize {
		c.renewal.Encrypt(c.table[i:], c.table[i:])
	}
}

func (c *gameCipher) XORKeyStream(dst, src []byte) {
	for len(src) > 0 {
		if c.used == len(c.table) {
			c.renew()
		}
		n := subtle.XORBytes(dst, src, c.table[c.used:])
		dst, src, c.used = dst[n:], src[n:], c.used+n
	}
}
