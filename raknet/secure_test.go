package raknet_test

import (
	"bytes"
	"crypto/subtle"
	"math/big"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/raknet/internal/secure"
)

// An RSA key made for this test, with the exponent 65537.
const (
	modulus         = "95ddbceefaff605a3ff796772e5b5907d019f3f66d5a3953254bbf9a303888bb" // little-endian
	privateExponent = "679d21fea8e19cb168c43d9498674510dad7a1aa677b469dcf023c0dc6e0cbd9"

	cookie    = "000102030405060708090a0b0c0d0e0f10111213"
	challenge = "05" + cookie + "01000100" + modulus
	accepted  = "0e0a000101b5c300000a000001e903"
)

func reversed(b []byte) []byte {
	b = slices.Clone(b)
	slices.Reverse(b)
	return b
}

// challengeAndAccept plays a secure server, and returns the cipher that the client chose.
func (n *lan) challengeAndAccept(client netip.AddrPort) *secure.Cipher {
	n.send(datagram{serverAddr, client, unhex("0a00")})
	n.send(datagram{serverAddr, client, framed(0, unhex(challenge))})
	time.Sleep(2 * lanDelay)
	n.sentBy(client) // the first answer is lost
	time.Sleep(time.Second)
	for _, m := range messagesIn(n.t, n.sentBy(client)) {
		if encrypted, ok := bytes.CutPrefix(m.Data, unhex("06"+cookie)); ok && len(encrypted) == 32 {
			number := func(b []byte) *big.Int { return new(big.Int).SetBytes(b) }
			private, _ := new(big.Int).SetString(privateExponent, 16)
			secret := private.Exp(number(reversed(encrypted)), private, number(reversed(unhex(modulus))))
			var key secure.Key
			subtle.XORBytes(key[:], reversed(secret.FillBytes(make([]byte, 20)))[:len(key)], unhex(cookie))
			n.send(datagram{serverAddr, client, framed(1, unhex(accepted))})
			return secure.NewCipher(key)
		}
	}
	n.t.Error("the challenge is not answered again")
	return nil
}

func TestDialAnswersTheSecureHandshake(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		from, chosen := n.newAddr(1), make(chan *secure.Cipher, 1)
		time.AfterFunc(lanDelay, func() { chosen <- n.challengeAndAccept(from) })
		c, err := n.dialFrom(from, lu)
		check(t, err)
		cipher := <-chosen

		n.send(datagram{serverAddr, from, framed(2, []byte("Sin clear"))})
		n.send(datagram{serverAddr, from, cipher.Seal(framed(2, []byte("Sencrypted")))})
		wantMessage(t, c, []byte("Sencrypted"))

		_, err = c.Write(message(1, 5000))
		check(t, err)
		sent := n.sentBy(from)
		for i, d := range sent {
			sent[i] = cipher.Open(d)
			if sent[i] == nil || len(d) > 1200 {
				t.Fatalf("a datagram of %d bytes is too large, or is not encrypted", len(d))
			}
		}
		messages := messagesIn(t, sent)
		if messages[0].Data[0] != 0x11 || !bytes.Equal(messages[len(messages)-1].Data, message(1, 5000)) {
			t.Errorf("the client sent %v", messages)
		}
	})
}

func TestDialNamesAFailedSecureHandshake(t *testing.T) {
	for want, challenge := range map[string]string{
		"does not answer":     challenge,
		"RSA key is unusable": "05" + strings.Repeat("00", 56),
	} {
		onLAN(t, func(t *testing.T, n *lan) {
			from := n.newAddr(1)
			time.AfterFunc(lanDelay, func() { n.send(datagram{serverAddr, from, framed(0, unhex(challenge))}) })
			_, err := n.dialFrom(from, lu)
			wantError(t, err, raknet.ErrSecure)
			if !strings.Contains(err.Error(), want) {
				t.Errorf("got %q, want %q in it", err, want)
			}
		})
	}
}
