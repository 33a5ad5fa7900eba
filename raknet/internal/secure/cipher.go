package secure

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"slices"
)

// Under the encryption a datagram follows a header and random padding, which
// together bring it to whole blocks. The header is a checksum of all that follows
// it, a random byte, and a byte whose low half is the length of the padding.
const (
	checksumSize = 4
	paddingAt    = 5
	paddingMask  = 0x0f

	// HeaderSize is the least by which a datagram grows.
	HeaderSize = 6
)

// A Key is an AES-128 key.
type Key [16]byte

// A Cipher encrypts and decrypts the datagrams of one connection, each by itself.
type Cipher struct{ aes cipher.Block }

// NewCipher returns the Cipher of a key.
func NewCipher(key Key) *Cipher {
	block, _ := aes.NewCipher(key[:]) // It fails only for a key of the wrong size.
	return &Cipher{block}
}

// Seal encrypts a datagram in place, growing it as append does.
func (c *Cipher) Seal(datagram []byte) []byte {
	padding := -(HeaderSize + len(datagram)) & paddingMask
	var front [HeaderSize + paddingMask]byte
	rand.Read(front[:])
	front[paddingAt] = front[paddingAt]&^paddingMask | byte(padding)
	b := slices.Insert(datagram, 0, front[:HeaderSize+padding]...)
	binary.LittleEndian.PutUint32(b, checksum(b[checksumSize:]))

	// This is CBC, but from the first block to the last and then backwards.
	previous := block(b, 0)
	c.aes.Encrypt(previous, previous)
	for i := len(b)/aes.BlockSize - 1; i > 0; i-- {
		next := block(b, i)
		subtle.XORBytes(next, next, previous)
		c.aes.Encrypt(next, next)
		previous = next
	}
	return b
}

// Open decrypts in place what Seal gave. It returns nil for anything else.
func (c *Cipher) Open(b []byte) []byte {
	blocks := len(b) / aes.BlockSize
	if blocks == 0 || len(b)%aes.BlockSize != 0 {
		return nil
	}
	for i := 1; i < blocks; i++ {
		next := block(b, i)
		c.aes.Decrypt(next, next)
		subtle.XORBytes(next, next, block(b, (i+1)%blocks))
	}
	c.aes.Decrypt(b, b)
	start := HeaderSize + int(b[paddingAt]&paddingMask)
	if start >= len(b) || binary.LittleEndian.Uint32(b) != checksum(b[checksumSize:]) {
		return nil
	}
	return b[start:]
}

func block(b []byte, i int) []byte { return b[i*aes.BlockSize:][:aes.BlockSize] }

// checksum adds up the bytes as encrypted by the eexec cipher of Type 1 fonts.
func checksum(data []byte) (sum uint32) {
	state := uint16(55665)
	for _, plain := range data {
		mixed := plain ^ byte(state>>8)
		state = (state+uint16(mixed))*52845 + 22719
		sum += uint32(mixed)
	}
	return sum
}
