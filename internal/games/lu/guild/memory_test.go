package guild

import (
	"context"
	"errors"
	"slices"

	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/protocol/lu"
)

var errDisk = errors.New("the disk is full")

// memory is a Store that enforces nothing but unique names, so that every other
// promise is the Manager's to keep.
type memory struct {
	characters map[lu.ObjectID]string
	guilds     map[ID]*Guild
	lastID     ID
	full       bool // writes fail
}

func (s *memory) Guild(_ context.Context, id ID) (*Guild, error) {
	if s.guilds[id] == nil {
		return nil, nil
	}
	g := *s.guilds[id]
	g.Members = slices.Clone(g.Members)
	return &g, nil
}

func (s *memory) GuildOf(ctx context.Context, character lu.ObjectID) (*Guild, error) {
	return s.Guild(ctx, s.idOf(character))
}

func (s *memory) idOf(character lu.ObjectID) ID {
	for id, g := range s.guilds {
		if _, ok := g.member(character); ok {
			return id
		}
	}
	return 0
}

func (s *memory) FindCharacter(_ context.Context, name string) (lu.ObjectID, error) {
	for id, other := range s.characters {
		if names.Equal(other, name) {
			return id, nil
		}
	}
	return 0, nil
}

func (s *memory) Found(_ context.Context, name string, leader Member) (ID, error) {
	if s.full {
		return 0, errDisk
	}
	for _, g := range s.guilds {
		if names.Equal(g.Name, name) {
			return 0, ErrNameTaken
		}
	}
	s.lastID++
	s.guilds[s.lastID] = &Guild{ID: s.lastID, Name: name, Founded: leader.Joined, Members: []Member{leader}}
	return s.lastID, nil
}

func (s *memory) Commit(_ context.Context, id ID, change Change) error {
	if s.full {
		return errDisk
	}
	s.apply(id, change)
	return nil
}

func (s *memory) apply(id ID, change Change) {
	if g := s.guilds[id]; g != nil {
		g.apply(change)
		if len(g.Members) == 0 {
			delete(s.guilds, id)
		}
	}
}
