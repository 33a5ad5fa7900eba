package server

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/lu"
)

var (
	errBackToSelection = errors.New("went back to character selection")
	errNotOwned        = errors.New("the account has no such character")
	errNameTaken       = errors.New("the name is taken")
	errNoRoom          = errors.New("the account has all the characters that it can")
)

// givenName is for a character whose player typed none: the game's lists of names
// are in its own files.
func givenName(id lu.ObjectID) string { return fmt.Sprint("minifig", uint32(id)) }

var looksGiven = regexp.MustCompile(`^minifig\d+$`)

func fold(name string) string { return strings.ToLower(name) }

func mayBeTyped(name string) bool {
	return account.CheckName(name) == nil && !looksGiven.MatchString(fold(name))
}

// ownCharacters returns the account's characters, oldest first.
func (c *connection) ownCharacters() (own []*character, err error) {
	err = c.withDisk(func(ctx context.Context) error {
		mine := func(ch *character) bool { return ch.account == c.login.account }
		if err := c.flush(ctx, mine); err != nil {
			return err
		}
		own, err = c.storage.characters(ctx, c.login.account)
		return err
	})
	if err != nil {
		c.dismiss(lu.DisconnectReasonSaveFailed, err)
	}
	return own, err
}

func (c *connection) backToSelection(*lu.CharacterListRequest) error {
	c.logOut(errBackToSelection)
	return c.listCharacters()
}

func (c *connection) listCharacters() error {
	own, err := c.ownCharacters()
	if err != nil {
		return err
	}
	var list lu.CharacterListResponse
	for i, ch := range own {
		if ch.progress.LastLogin > own[list.Selected].progress.LastLogin {
			list.Selected = uint8(i)
		}
		listed := lu.ListedCharacter{
			ID: ch.id, Name: ch.name, Look: ch.look, LastLogin: uint64(ch.progress.LastLogin),
			Zone: lu.Zone{Map: ch.place.Map, Instance: ch.place.Instance},
		}
		for _, worn := range outfit(ch.items, 0) {
			listed.Worn = append(listed.Worn, worn.lot)
		}
		list.Characters = append(list.Characters, listed)
	}
	c.send(&list)
	return nil
}

func (c *connection) createCharacter(m *lu.CharacterCreateRequest) error {
	answer := func(result lu.CreateResult) { c.send(&lu.CharacterCreateResponse{Result: result}) }
	name := strings.Trim(m.Name, " ")
	if name != "" && !mayBeTyped(name) {
		answer(lu.CreateResultNameNotAllowed)
		return nil
	}
	err := c.withDisk(func(ctx context.Context) error { return c.storage.create(ctx, c.login.account, name, m.Look) })
	switch {
	case errors.Is(err, errNameTaken):
		answer(lu.CreateResultTypedNameTaken)
		return nil
	case err != nil:
		answer(lu.CreateResultFailure)
		return err
	}
	answer(lu.CreateResultSuccess)
	return c.listCharacters()
}

func (c *connection) renameCharacter(m *lu.CharacterRenameRequest) error {
	answer := func(result lu.RenameResult) { c.send(&lu.CharacterRenameResponse{Result: result}) }
	name := strings.Trim(m.Name, " ")
	if !mayBeTyped(name) {
		answer(lu.RenameResultNameUnavailable)
		return nil
	}
	err := c.withDisk(func(ctx context.Context) error { return c.storage.rename(ctx, c.login.account, m.CharacterID, name) })
	switch {
	case errors.Is(err, errNameTaken):
		answer(lu.RenameResultNameTaken)
		return nil
	case err != nil:
		answer(lu.RenameResultError)
		return err
	}
	answer(lu.RenameResultSuccess)
	return c.listCharacters()
}

func (c *connection) deleteCharacter(m *lu.CharacterDeleteRequest) error {
	err := c.withDisk(func(ctx context.Context) error { return c.storage.delete(ctx, c.login.account, m.CharacterID) })
	c.send(&lu.CharacterDeleteResponse{Success: err == nil})
	return err
}

func (c *connection) chooseCharacter(m *lu.CharacterLoginRequest) error { return c.play(m.CharacterID) }

// play brings one of the account's characters into the world.
func (c *connection) play(id lu.ObjectID) error {
	own, err := c.ownCharacters()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(own, func(ch *character) bool { return ch.id == id })
	if i < 0 {
		c.dismiss(lu.DisconnectReasonCharacterNotFound, errNotOwned)
		return errNotOwned
	}
	p := &player{character: own[i], server: c.Server, session: c.login.session}
	if p.place.Map == 0 {
		p.headFor(firstMap)
	}
	p.progress.LastLogin = time.Now().Unix()
	p.changed(progressPart)
	c.player, c.players[id] = p, p
	c.visits.Do(func() { c.conn.Log.Info("joined", "account", p.session.Account().Name, "character", p.name) })
	return c.loadZone()
}
