package server

import (
	"errors"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

// withTooltip does the client's own arithmetic, in which clearing a bit clears all
// the lower ones too.
func withTooltip(bits uint64, tooltip int32, set bool) uint64 {
	switch {
	case tooltip < 0 || tooltip > 127:
		return bits
	case set:
		return bits | 1<<tooltip
	}
	return bits & (^uint64(1) << tooltip)
}

func (c *connection) setTooltip(m *lu.SetTooltipFlag) error {
	p := c.player
	if bits := withTooltip(p.progress.Tooltips, m.Tooltip, m.Flag); bits != p.progress.Tooltips {
		p.progress.Tooltips = bits
		p.keep(progressPart)
	}
	return nil
}

func (c *connection) setFlag(m *lu.SetFlag) error {
	p := c.player
	flags := p.progress.Flags
	switch i, set := slices.BinarySearch(flags, m.FlagID); {
	case m.FlagID < 0:
		return errors.New("a flag's number cannot be negative")
	case set == m.Flag:
		return nil
	case set:
		p.progress.Flags = slices.Concat(flags[:i], flags[i+1:])
	case len(flags) >= c.options.MaxFlags:
		return fmt.Errorf("the character has %d flags; see --lu-max-flags", len(flags))
	default:
		p.progress.Flags = slices.Concat(flags[:i], []int32{m.FlagID}, flags[i:])
	}
	if err := p.keepOrUndo(func() { p.progress.Flags = flags }); err != nil {
		return err
	}
	p.tell(&lu.NotifyClientFlagChange{Flag: m.Flag, FlagID: m.FlagID})
	return nil
}

func (c *connection) setRocket(m *lu.SetLastCustomBuild) error {
	p, build := c.player, m.TokenizedLOTList
	if err := c.checkLength(build); err != nil {
		return err
	}
	if !fitsXML(build) {
		return errors.New("the build has a character that XML forbids")
	}
	if build != p.progress.Rocket {
		p.progress.Rocket = build
		p.keep(progressPart)
	}
	return nil
}

// put is to a map that may be nil what append is to a slice.
func put[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	if m == nil {
		m = make(map[K]V)
	}
	m[key] = value
	return m
}

// tellCheckpoint tells the client where the player comes back to life here, if they
// have such a place.
func (p *player) tellCheckpoint() {
	if at, ok := p.progress.Checkpoints[p.place.Map]; ok {
		m := lu.NewPlayerReachedRespawnCheckpoint()
		m.Position = at
		p.tell(m)
	}
}
