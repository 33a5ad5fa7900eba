package server

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/company"
	"github.com/retrowire/retrowire/internal/games/lu/world"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

var errBackToSelection = errors.New("went back to character selection")

// givenName is for a character whose player typed none, when the game's lists of names are lacking.
func givenName(id lu.ObjectID) string { return fmt.Sprint("minifig", uint32(id)) }

var looksGiven = regexp.MustCompile(`^minifig\d+$`)

func isAllowedName(name string) bool {
	return account.CheckName(name) == nil && !looksGiven.MatchString(names.Fold(name)) &&
		wire.UTF16LE.Units(name) <= longestName
}

// ownCharacters returns the account's characters, oldest first. It waits for the disk only if the
// account has played, so that others can still log in while that fails.
func (c *connection) ownCharacters() (own []*world.Character, err error) {
	s, id := c.server, c.login.account
	var mustFlush bool
	s.locked(func() { mustFlush = s.unflushed[id] })
	if mustFlush {
		err = s.env.Journal.Flush()
	}
	if err == nil {
		s.locked(func() { delete(s.unflushed, id) })
		own, err = s.storage.characters(context.Background(), id)
	}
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
		// A list follows each creation and renaming, so this keeps all names current.
		c.server.company.SetCharacter(company.Character{ID: ch.ID, Account: ch.Account, Name: ch.Name})
		if ch.Progress.LastLogin > own[list.Selected].Progress.LastLogin {
			list.Selected = uint8(i)
		}
		listed := lu.ListedCharacter{
			ID: ch.ID, Name: ch.Name, Look: ch.Look, LastLogin: uint64(ch.Progress.LastLogin),
			Zone: lu.Zone{Map: ch.Place.Map, Instance: ch.Place.Instance},
		}
		for _, worn := range ch.Outfit() {
			listed.Worn = append(listed.Worn, worn.LOT)
		}
		list.Characters = append(list.Characters, listed)
	}
	c.sendNow(&list)
	return nil
}

// clothesFor returns the shirt and the pants that match a look, or red ones.
func (s *Server) clothesFor(look lu.Look) (shirt, pants lu.LOT) {
	shirt, pants = world.RedShirt, world.RedPants
	if s.files == nil {
		return shirt, pants
	}
	if lot, found := s.files.Shirt(look.ShirtColor, look.ShirtStyle); found {
		shirt = lot
	}
	if lot, found := s.files.Pants(look.PantsColor); found {
		pants = lot
	}
	return shirt, pants
}

// createCharacter takes the name that the player typed, or else the one put together from the lists.
func (c *connection) createCharacter(m *lu.CharacterCreateRequest) error {
	s := c.server
	answer := func(result lu.CreateResult) { c.sendNow(&lu.CharacterCreateResponse{Result: result}) }
	name, ifTaken := strings.Trim(m.Name, " "), lu.CreateResultTypedNameTaken
	if name == "" {
		name, _ = s.nameLists.Join(m.FirstNameIndex, m.MiddleNameIndex, m.LastNameIndex)
		ifTaken = lu.CreateResultListedNameTaken
	}
	if name != "" && !isAllowedName(name) {
		answer(lu.CreateResultNameNotAllowed)
		return nil
	}
	shirt, pants := s.clothesFor(m.Look)
	switch err := s.storage.create(c.login.account, name, m.Look, shirt, pants); {
	case errors.Is(err, errNameTaken):
		answer(ifTaken)
		return nil
	case err != nil:
		answer(lu.CreateResultFailure)
		return err
	}
	answer(lu.CreateResultSuccess)
	return c.listCharacters()
}

func (c *connection) renameCharacter(m *lu.CharacterRenameRequest) error {
	answer := func(result lu.RenameResult) { c.sendNow(&lu.CharacterRenameResponse{Result: result}) }
	name := strings.Trim(m.Name, " ")
	if !isAllowedName(name) {
		answer(lu.RenameResultNameUnavailable)
		return nil
	}
	switch err := c.server.storage.rename(c.login.account, m.CharacterID, name); {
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
	err := c.server.storage.delete(c.login.account, m.CharacterID)
	if err == nil {
		c.server.company.Forget(func(ch company.Character) bool { return ch.ID == m.CharacterID })
	}
	c.sendNow(&lu.CharacterDeleteResponse{Success: err == nil})
	return err
}

func (c *connection) chooseCharacter(m *lu.CharacterLoginRequest) error { return c.play(m.CharacterID) }
