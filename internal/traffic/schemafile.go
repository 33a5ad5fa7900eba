package traffic

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// pollInterval is how often a schema's folder is looked at. Polling works however an editor
// saves, and also through links and on shared folders, which send no notifications.
const pollInterval = 150 * time.Millisecond

// A SchemaFile is a user's schema that may be saved again while traffic is read with it.
// It is safe for concurrent use.
type SchemaFile struct {
	Path string

	load   func(path string) (*dynamic.Codec, error)
	opened string // the stamp from before the first load
	codec  atomic.Pointer[dynamic.Codec]
}

// OpenSchemaFile reads a schema with load, which [SchemaFile.Watch] uses again.
func OpenSchemaFile(path string, load func(path string) (*dynamic.Codec, error)) (*SchemaFile, error) {
	f := &SchemaFile{Path: path, load: load}
	f.opened = f.stamp()
	codec, err := load(path)
	f.codec.Store(codec)
	return f, err
}

// Codec returns the latest schema that had no mistake.
func (f *SchemaFile) Codec() *dynamic.Codec { return f.codec.Load() }

// Watch reloads the schema whenever one of its files is saved, until ctx ends. Each time it
// calls saved, with nil or with the reason for which the last good schema stays in use.
func (f *SchemaFile) Watch(ctx context.Context, saved func(error)) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	loaded, previous, broken := f.opened, f.opened, false
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// A file is read only once it has stopped changing, since it may be half written.
		stamp := f.stamp()
		if stamp == previous && stamp != loaded {
			changed, err := f.reload()
			if changed || broken || err != nil {
				saved(err)
			}
			loaded, broken = stamp, err != nil
		}
		previous = stamp
	}
}

// stamp returns text that changes whenever a file that may belong to the schema does.
func (f *SchemaFile) stamp() string {
	var stamp strings.Builder
	for _, path := range append(schema.Siblings(f.Path), f.Path) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			fmt.Fprintln(&stamp, filepath.Base(path), info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}

func (f *SchemaFile) reload() (changed bool, err error) {
	codec, err := f.load(f.Path)
	if err != nil {
		return false, err
	}
	old, saved := f.Codec().Protocol, codec.Protocol
	if saved.Name != old.Name || saved.Transport != old.Transport {
		return false, fmt.Errorf("to change the name or the transport of %s, start this command again", old.Name)
	}
	if slices.EqualFunc(old.Files, saved.Files, func(a, b *schema.File) bool { return *a.Source == *b.Source }) {
		return false, nil
	}
	f.codec.Store(codec)
	return true, nil
}

// Latest returns the protocol as its file was last saved without a mistake. A Protocol never
// changes, so a message that was read with an older one still decodes as it did.
func (p *Protocol) Latest() *Protocol {
	if p.File == nil {
		return p
	}
	codec := p.File.Codec()
	if codec == p.Codec {
		return p
	}
	latest := p.latest.Load()
	if latest == nil || latest.Codec != codec {
		latest = &Protocol{Codec: codec, File: p.File, Tracker: p.Tracker, Version: p.Version}
		if p.State != 0 {
			latest.State = latest.sameState(p, p.State)
		}
		p.latest.Store(latest)
	}
	return latest
}

// sameState finds by its name a state of the schema before an edit, which may have given it
// another number. One that is gone becomes the first.
func (p *Protocol) sameState(before *Protocol, state wire.State) wire.State {
	same, _ := p.Schema().ParseState(before.Schema().StateName(state))
	return same
}

// Latest returns the [Protocol.Latest] of each.
func Latest(protocols []*Protocol) []*Protocol {
	latest := make([]*Protocol, len(protocols))
	for i, p := range protocols {
		latest[i] = p.Latest()
	}
	return latest
}

// With returns the same connection, read with another protocol.
func (c *Connection) With(p *Protocol) *Connection {
	if p == c.Protocol {
		return c
	}
	other := *c
	other.Protocol = p
	return &other
}

// Reread returns a kept message as one of c, and so named by c's protocol.
func (s *Scratch) Reread(m *Message, c *Connection) Message {
	again := *m
	again.Connection, again.scratch = c, nil
	again.State = c.Protocol.sameState(m.Connection.Protocol, m.State)
	if m.extras != nil {
		extras := *m.extras
		extras.Unknown, extras.ID = "", dynamic.ID{}
		again.extras = &extras
	}
	if m.Extras().treeOnly == nil {
		s.identify(&again)
	}
	return again
}
