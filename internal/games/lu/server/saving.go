package server

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/retrowire/retrowire/internal/server/store"
)

// changed has parts of the character saved within the second.
func (p *player) changed(parts part) { p.server.unsaved[p.character] |= parts }

// keep saves parts of the character, and waits for that. If it fails, the change
// stands, and is saved when the disk allows.
func (p *player) keep(parts part) { _ = p.save(parts) } // The next periodic save reports it.

// keepOrUndo is keep for progress that is to be confirmed.
func (p *player) keepOrUndo(undo func()) error {
	err := p.save(progressPart)
	if err != nil {
		undo()
		p.changed(progressPart) // Another save may have come in between.
	}
	return err
}

func (p *player) save(parts part) error {
	p.changed(parts)
	return p.server.withDisk(func(ctx context.Context) error {
		return p.server.flush(ctx, func(ch *character) bool { return ch == p.character })
	})
}

// withDisk trades the world's lock for a turn at the disk. A client that hangs up
// does not cut the work short.
func (s *Server) withDisk(work func(context.Context) error) (err error) {
	s.unlocked(func() {
		s.disk.Lock()
		defer s.disk.Unlock()
		err = work(context.Background())
	})
	return err
}

// Save implements [host.Service].
func (s *Server) Save(ctx context.Context) error {
	s.disk.Lock()
	defer s.disk.Unlock()
	return s.flush(ctx, func(*character) bool { return true })
}

// A snapshot is a character's unsaved parts at one moment.
type snapshot struct {
	of       *character
	parts    part
	place    place
	progress sql.Null[string]
}

// flush saves the characters that are wanted. Its caller has the disk, and not the
// world's lock.
func (s *Server) flush(ctx context.Context, wanted func(*character) bool) error {
	snapshots := s.takeUnsaved(wanted)
	if len(snapshots) == 0 {
		return nil
	}
	err := s.storage.Commit(ctx, func(ctx context.Context, tx *store.Tx) error {
		update, err := tx.PrepareContext(ctx, "UPDATE lu_characters SET place = ?, progress = coalesce(?, progress) WHERE id = ?")
		for i := 0; err == nil && i < len(snapshots); i++ {
			_, err = update.ExecContext(ctx, asJSON{snapshots[i].place}, snapshots[i].progress, snapshots[i].of.id)
		}
		return err
	})
	if err == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, failed := range snapshots {
		s.unsaved[failed.of] |= failed.parts
	}
	return fmt.Errorf("cannot save the LEGO Universe characters: %w", err)
}

func (s *Server) takeUnsaved(wanted func(*character) bool) (snapshots []snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ch, parts := range s.unsaved {
		if !wanted(ch) {
			continue
		}
		taken := snapshot{of: ch, parts: parts, place: ch.place}
		if parts&progressPart != 0 {
			text, _ := json.Marshal(&ch.progress) // Only a NaN could fail, and none is let in.
			taken.progress = sql.Null[string]{V: string(text), Valid: true}
		}
		snapshots = append(snapshots, taken)
		delete(s.unsaved, ch)
	}
	return snapshots
}
