package world

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

// A Record is a board as it is stored.
type Record struct {
	Contents []byte // a board file
	Private  []byte // JSON of all else that lasts, which an export must not or need not have
	Locked   bool
	Run      int64
}

type privateRecord struct {
	access
	Players   []playerRecord `json:"players,omitempty"`
	LatestMap uint8          `json:"latest_map"`
}

type playerRecord struct {
	Name     string         `json:"name"`
	Color    *zhelper.Color `json:"color,omitempty"`
	LastSeen time.Time      `json:"last_seen,omitzero"`
}

// Load returns the board that a record holds.
func Load(r Record, config Config) (*Board, error) {
	contents, err := ParseFile(bytes.NewReader(r.Contents))
	if err != nil {
		return nil, err
	}
	private := privateRecord{LatestMap: zhelper.None}
	if err := json.Unmarshal(r.Private, &private); err != nil {
		return nil, fmt.Errorf("its list of players: %w", err)
	}
	b := New(config)
	b.state, b.access, b.run, b.latestMap = contents, private.access, r.Run, private.LatestMap
	b.access.locked = r.Locked

	b.state.players = nil
	for _, p := range contents.players {
		b.addPlayer(p)
	}
	for _, stored := range private.Players {
		p := b.state.named(stored.Name)
		if p == nil { // A file leaves out those who have neither a slot nor progress.
			p = &player{name: cleanName(stored.Name), slot: zhelper.Nobody}
			b.addPlayer(p)
		}
		p.color, p.lastSeen = stored.Color, stored.LastSeen
	}
	b.unsaved = false
	return b, nil
}

// Unsaved reports whether the board has changed since the last call of [Board.TakeRecord].
func (b *Board) Unsaved() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.unsaved
}

// TakeRecord returns the board as it is now, for the caller to store.
func (b *Board) TakeRecord() Record {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unsaved = false
	return b.record()
}

// Record is [Board.TakeRecord] for a caller whose write may fail and not be tried again.
func (b *Board) Record() Record {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.record()
}

func (b *Board) record() Record {
	private := privateRecord{access: b.access, LatestMap: b.latestMap}
	for _, p := range b.state.players {
		if !p.placeholder {
			private.Players = append(private.Players, playerRecord{p.name, p.color, p.lastSeen})
		}
	}
	return Record{Contents: marshal(fileOf(&b.state)), Private: marshal(private), Locked: b.access.locked, Run: b.run}
}

// Export returns the board's file. A timer that runs is stopped in it, so that it reads
// the same whenever the file is imported.
func (b *Board) Export() json.RawMessage {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.state.clone()
	if started := c.extras[timerCell].number; started > 0 {
		reading := max(b.sched.Now().UnixMilli()-started, 0)
		_ = c.set(timerCell, value{number: -reading}) // It is less than the present time, so it fits.
	}
	return marshal(fileOf(&c))
}

// marshal is for this package's own types, which cannot fail.
func marshal(v any) []byte {
	text, _ := json.Marshal(v)
	return text
}
