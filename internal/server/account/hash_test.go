package account

import (
	"strings"
	"testing"
)

// referenceHash is of "password", and is among the test vectors of Argon2's authors.
const referenceHash = "$argon2id$v=19$m=256,t=2,p=1$c29tZXNhbHQ$nf65EOgLrQMR/uIPnA4rEsF5h7TKyQwu9U1bMCHGi/4"

func TestAHashIsCheckedAtItsOwnCost(t *testing.T) {
	check(t, verify(referenceHash, "password"))
	is(t, verify(referenceHash, "Password"), ErrWrongPassword)
}

func TestPasswordsAreStoredAsSaltedArgon2id(t *testing.T) {
	t.Parallel()
	r := open(t, DefaultOptions(), "Ann", "Bob")
	var ann, bob string
	check(t, r.store.DB.QueryRowContext(t.Context(), "SELECT min(password), max(password) FROM accounts").Scan(&ann, &bob))
	if ann == bob || !strings.HasPrefix(ann, "$argon2id$v=19$m=19456,t=2,p=1$") {
		t.Errorf("one password is stored as %s and %s", ann, bob)
	}
	check(t, verify(ann, password))
}

func TestADamagedHashLetsNobodyIn(t *testing.T) {
	for whole, damaged := range map[string]string{
		referenceHash: "password",
		"argon2id":    "argon2i",
		"m=256":       "m=4000000000",
		"t=2":         "t=0",
		"p=1":         "p=0",
		"c29t":        "!",
		"$nf65EOgLrQMR/uIPnA4rEsF5h7TKyQwu9U1bMCHGi/4": "$",
	} {
		is(t, verify(strings.Replace(referenceHash, whole, damaged, 1), "password"), errDamagedHash)
	}
}

func FuzzParseHash(f *testing.F) {
	f.Add(referenceHash)
	f.Fuzz(func(t *testing.T, hash string) {
		if c, _, key, err := parseHash(hash); err == nil && (c.passes == 0 || c.lanes == 0 || key == "") {
			t.Errorf("took %q", hash)
		}
	})
}
