package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/store"
)

// accessFile tells commands where the folder's server is, and its token.
const accessFile = "console.json"

// A folder that is held with no server answering is held by a command, or by a
// server that is starting or stopping. Either is soon over.
const (
	holderTimeout = 15 * time.Second
	holderPoll    = 25 * time.Millisecond
)

// Operate lets act use the operator API of the data folder at the absolute path
// dir. That is the running server's. If there is none, an App that hosts no
// game holds the folder meanwhile, so that each action is written once.
func Operate(ctx context.Context, dir string, act func(api console.Access) error) (err error) {
	folder, server, err := acquire(ctx, dir)
	if err != nil {
		return err
	}
	if folder == nil {
		return act(server)
	}
	a := New()
	a.Network.RandomPorts = true
	defer func() { err = errors.Join(err, a.Close(ctx)) }()
	if _, err := a.open(ctx, folder, nil, slog.New(slog.DiscardHandler)); err != nil {
		return err
	}
	return act(a.Console.Access)
}

// acquire returns the folder, locked, or else the server that holds it.
func acquire(ctx context.Context, dir string) (*store.Folder, console.Access, error) {
	deadline := time.Now().Add(holderTimeout)
	for ctx.Err() == nil && time.Now().Before(deadline) {
		folder, err := store.Lock(dir)
		if err == nil {
			_ = removeAccess(dir) // Left by a server that was killed.
		}
		if !errors.Is(err, store.ErrHeld) {
			return folder, console.Access{}, err
		}
		if server, ok := findServer(ctx, dir); ok {
			return nil, server, nil
		}
		time.Sleep(holderPoll)
	}
	if ctx.Err() != nil {
		return nil, console.Access{}, ctx.Err()
	}
	return nil, console.Access{}, fmt.Errorf(
		"the data folder %s is in use by a process that does not answer; stop it, or choose another folder with --data", dir)
}

func findServer(ctx context.Context, dir string) (server console.Access, answers bool) {
	data, err := os.ReadFile(filepath.Join(dir, accessFile))
	if err != nil || json.Unmarshal(data, &server) != nil {
		return server, false
	}
	dialer := net.Dialer{Timeout: time.Second}
	probe, err := dialer.DialContext(ctx, "tcp", server.Address)
	return server, err == nil && probe.Close() == nil
}

func writeAccess(dir string, server console.Access) error {
	data, err := json.Marshal(server)
	if err != nil {
		return err
	}
	return files.Write(filepath.Join(dir, accessFile), append(data, '\n'))
}

func removeAccess(dir string) error {
	if err := os.Remove(filepath.Join(dir, accessFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
