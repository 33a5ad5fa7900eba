package account

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"golang.org/x/crypto/argon2"
)

const (
	saltSize = 16
	keySize  = 32
	// The PHC string format, which other argon2 tools read too.
	hashFormat = "$argon2id$v=19$m=%d,t=%d,p=%d$%s"
)

var errDamagedHash = errors.New("the stored password is damaged; set a new one with 'retrowire account passwd'")

// A cost is kept with each hash, so that a later version can raise it.
type cost struct {
	kibibytes, passes uint32
	lanes             uint8
}

var standardCost = cost{kibibytes: 19 << 10, passes: 2, lanes: 1}

// valid keeps a damaged row from making argon2 panic, or take all memory.
func (c cost) valid() bool {
	return c.kibibytes <= 1<<20 && c.passes >= 1 && c.passes <= 64 && c.lanes >= 1
}

// releaseAfter is how long after the last hash its memory goes back to the system. Left
// to itself, the runtime would keep some 100 MB for minutes.
const releaseAfter = 3 * time.Second

// releaseTimer is shared by the whole process, as the heap is.
var releaseTimer = func() *time.Timer {
	t := time.AfterFunc(time.Hour, debug.FreeOSMemory)
	t.Stop()
	return t
}()

func (c cost) key(password string, salt []byte) string {
	if c.kibibytes >= standardCost.kibibytes {
		defer releaseTimer.Reset(releaseAfter)
	}
	key := argon2.IDKey([]byte(password), salt, c.passes, c.kibibytes, c.lanes, keySize)
	return base64.RawStdEncoding.EncodeToString(key)
}

func (c cost) hash(password string) string {
	salt := make([]byte, saltSize)
	rand.Read(salt)
	saltAndKey := base64.RawStdEncoding.EncodeToString(salt) + "$" + c.key(password, salt)
	return fmt.Sprintf(hashFormat, c.kibibytes, c.passes, c.lanes, saltAndKey)
}

func parseHash(hash string) (c cost, salt []byte, key string, err error) {
	var rest string
	if _, err := fmt.Sscanf(hash, hashFormat, &c.kibibytes, &c.passes, &c.lanes, &rest); err != nil || !c.valid() {
		return c, nil, "", errDamagedHash
	}
	encodedSalt, key, _ := strings.Cut(rest, "$")
	salt, err = base64.RawStdEncoding.DecodeString(encodedSalt)
	if err != nil || key == "" {
		return c, nil, "", errDamagedHash
	}
	return c, salt, key, nil
}

func verify(hash, password string) error {
	c, salt, key, err := parseHash(hash)
	if err == nil && subtle.ConstantTimeCompare([]byte(c.key(password, salt)), []byte(key)) != 1 {
		return ErrWrongPassword
	}
	return err
}
