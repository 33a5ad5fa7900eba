// Package secure is the client's side of RakNet 3.25's encryption. It is here
// so that servers which demand it can be joined, and protects little: the RSA
// key has 256 bits, and nothing shows whose it is.
package secure

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"math/big"
	"slices"

	"github.com/retrowire/retrowire/internal/raknetwire"
)

// secretSize is how many random bytes the client sends under the server's key.
const secretSize = 20

// Answer chooses the connection's key, and returns the message that tells the server.
func Answer(
	challenge *raknetwire.SecuredConnectionResponse,
) (*raknetwire.SecuredConnectionConfirmation, *Cipher, error) {
	modulus := littleEndian(challenge.Modulus[:])
	if modulus.BitLen() <= secretSize*8 || challenge.Exponent == 0 {
		return nil, nil, errors.New("its RSA key is unusable")
	}
	key := newKey()
	secret := make([]byte, secretSize)
	rand.Read(secret)
	subtle.XORBytes(secret, key[:], challenge.Cookie[:])

	// Package rsa has neither keys this small nor encryption without padding.
	power := new(big.Int).Exp(littleEndian(secret), big.NewInt(int64(challenge.Exponent)), modulus)
	answer := &raknetwire.SecuredConnectionConfirmation{Cookie: challenge.Cookie}
	slices.Reverse(power.FillBytes(answer.EncryptedKey[:]))
	return answer, NewCipher(key), nil
}

// newKey returns a key with no zero byte. RakNet copies a key as a C string, and
// so would use only what comes before one.
func newKey() (key Key) {
	for slices.Contains(key[:], 0) {
		rand.Read(key[:])
	}
	return key
}

func littleEndian(b []byte) *big.Int {
	b = slices.Clone(b)
	slices.Reverse(b)
	return new(big.Int).SetBytes(b)
}
