package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/files"
)

// publishedBotPassword is what the first release gave to every bot. Its accounts still have it, so
// it is tried on one that refuses the user's own. No new account gets it.
const publishedBotPassword = "retrowire-bot"

func botPasswordPath() string { return filepath.Join(defaultDataDir(), "bot-password") }

// keptBotPassword returns the user's own password for bots, which it makes on first use.
func keptBotPassword() (string, error) {
	path := botPasswordPath()
	password, err := readPasswordFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		password, err = createPasswordFile(path)
	}
	if err != nil {
		return "", fmt.Errorf("cannot keep the bots' password in %s: %w; give one with --password-stdin",
			path, files.Cause(err))
	}
	return password, nil
}

func readPasswordFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	text, err := files.ReadText(f, maxPasswordInput)
	if err != nil {
		return "", err
	}
	if password := strings.TrimSpace(string(text)); password != "" {
		return password, nil
	}
	return "", errors.New("the file is empty")
}

// createPasswordFile holds a lock, so that two first runs side by side agree on one password.
func createPasswordFile(path string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	if password, err := readPasswordFile(path); !errors.Is(err, fs.ErrNotExist) {
		return password, err
	}
	password := bot.NewPassword()
	return password, files.Write(path, []byte(password+"\n"))
}
