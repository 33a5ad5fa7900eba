package uo

import "github.com/retrowire/retrowire/wire"

// Nothing says whether a client encrypts, and the first byte cannot tell: with
// one seed in 256, the login cipher leaves it as it is. But both logins are
// mostly text and padding, so the reading that gives the most of those is right.

const (
	// sampleSize is the size of the shorter login.
	sampleSize = 62
	// convincing is a likeness that noise all but never has: its mean is 23, and
	// its standard deviation 4. A login in ASCII has from 56 to 122.
	convincing = 48
	// certain is a likeness in the clear that spares setting up the ciphers, which
	// costs more than all the rest of a login.
	certain = 90
)

// releases lists the versions whose keys are tried after a bare seed. Those up
// to 2.0.3 are here so that they can be refused by name.
var releases = []struct{ major, minor, lastRevision uint16 }{
	{1, 25, 37}, {1, 26, 4}, {2, 0, 9}, {3, 0, 9}, {4, 0, 11}, {5, 0, 9}, {6, 0, 14}, {7, 0, 159},
}

// readings returns the ways to go on from a seed in which the byte after it is
// the id of a login.
func (o opening) readings(first byte) []opening {
	var fit []opening
	for _, o.encrypted = range []bool{false, true} {
		for _, o.game = range []bool{false, true} {
			id := o.decrypt([]byte{first})[0] // The keys play no part in this byte.
			switch {
			case o.game && id != idGameLogin, !o.game && id != idAccountLogin:
			case o.game || !o.encrypted || o.keys != 0:
				fit = append(fit, o)
			default:
				fit = o.appendReleases(fit)
			}
		}
	}
	return fit
}

func (o opening) appendReleases(list []opening) []opening {
	for _, r := range releases {
		for revision := range r.lastRevision + 1 {
			o.keys = wire.NewVersion(r.major, r.minor, revision, 0)
			list = append(list, o)
		}
	}
	return list
}

// decrypt returns the client's first bytes after the seed, as o reads them.
func (o opening) decrypt(b []byte) []byte {
	c := o.newCipher(wire.Client)
	if c == nil {
		return b
	}
	plain := make([]byte, len(b))
	c.XORKeyStream(plain, b)
	return plain
}

// likeliest picks a reading of the sample. One in the clear need not convince:
// what is wrong with its account or password is for the server to say.
func likeliest(readings []opening, sample []byte) (best opening, found bool) {
	highest := -1
	for _, o := range readings {
		if n := likeness(o.decrypt(sample)); n > highest && (n >= convincing || !o.encrypted) {
			best, highest = o, n
		}
	}
	return best, highest >= 0
}

// likeness counts one for each byte of ASCII text, and two for each of padding.
func likeness(packet []byte) (n int) {
	for _, b := range packet[1:] {
		if b == 0 {
			n += 2
		} else if ' ' <= b && b <= '~' {
			n++
		}
	}
	return n
}
