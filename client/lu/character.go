package lu

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

var (
	errNotPlaying  = errors.New("no character is in a zone: play one first")
	errPlaying     = errors.New("a character is in a zone: go back to the selection first")
	errNoCharacter = errors.New("the account has no character of that name")
)

// Characters returns the account's characters, as the server last listed them.
func (c *Client) Characters() []lu.ListedCharacter {
	return read(c, func(v *view) []lu.ListedCharacter { return slices.Clone(v.characters) })
}

// Create makes a character, and returns it as the server lists it. Without a name,
// the server gives it one.
func (c *Client) Create(ctx context.Context, name string, look lu.Look) (lu.ListedCharacter, error) {
	before := c.Characters()
	err := c.choose(ctx, &lu.CharacterCreateRequest{Name: name, Look: look}, session.Is[*lu.CharacterListResponse])
	if err == nil {
		for _, made := range c.Characters() {
			if !slices.ContainsFunc(before, func(old lu.ListedCharacter) bool { return old.ID == made.ID }) {
				return made, nil
			}
		}
		err = errors.New("the server does not list it")
	}
	return lu.ListedCharacter{}, fmt.Errorf("create character %q: %w", name, err)
}

// Rename gives a character another name.
func (c *Client) Rename(ctx context.Context, name, newName string) error {
	return c.withCharacter("rename", name, func(id lu.ObjectID) error {
		return c.choose(ctx, &lu.CharacterRenameRequest{CharacterID: id, Name: newName}, session.Is[*lu.CharacterListResponse])
	})
}

// Delete returns once the server has deleted the named character.
func (c *Client) Delete(ctx context.Context, name string) error {
	return c.withCharacter("delete", name, func(id lu.ObjectID) error {
		err := c.choose(ctx, &lu.CharacterDeleteRequest{CharacterID: id}, session.Is[*lu.CharacterDeleteResponse])
		if err == nil { // No list follows.
			c.shared.Lock()
			defer c.shared.Unlock()
			c.shared.characters = slices.DeleteFunc(c.shared.characters, func(l lu.ListedCharacter) bool { return l.ID == id })
		}
		return err
	})
}

// Play returns once the named character is in its zone. From then on the client
// goes wherever the server sends it; each arrival ends with a [lu.PlayerReady].
func (c *Client) Play(ctx context.Context, name string) error {
	return c.withCharacter("play", name, func(id lu.ObjectID) error {
		return c.choose(ctx, &lu.CharacterLoginRequest{CharacterID: id}, func(m wire.Message) bool {
			ready, ok := m.(*lu.PlayerReady)
			return ok && ready.Subject == id
		})
	})
}

// BackToSelection takes the character out of its zone, and gets the list afresh.
func (c *Client) BackToSelection(ctx context.Context) error {
	_, err := ask[*lu.CharacterListResponse](ctx, c, new(lu.CharacterListRequest))
	return err
}

func (c *Client) withCharacter(verb, name string, action func(lu.ObjectID) error) error {
	characters := c.Characters()
	i := slices.IndexFunc(characters, func(l lu.ListedCharacter) bool { return l.Name == name })
	if i < 0 {
		i = slices.IndexFunc(characters, func(l lu.ListedCharacter) bool { return strings.EqualFold(l.Name, name) })
	}
	err := errNoCharacter
	if i >= 0 {
		err = action(characters[i].ID)
	}
	if err != nil {
		return fmt.Errorf("%s character %q: %w", verb, name, err)
	}
	return nil
}

// choose sends one request at the list of characters, and waits for its outcome.
func (c *Client) choose(ctx context.Context, request wire.Message, granted func(wire.Message) bool) error {
	if c.playing() {
		return errPlaying
	}
	answer, err := c.request(ctx, request, func(m wire.Message) bool { return granted(m) || refusal(m) != nil })
	if err != nil {
		return err
	}
	return refusal(answer)
}

// refusal returns a [*RefusedError] if m is a no at the list of characters.
func refusal(m wire.Message) error {
	switch m := m.(type) {
	case *lu.CharacterCreateResponse:
		return refusedUnless(m.Result, lu.CreateResultSuccess)
	case *lu.CharacterRenameResponse:
		return refusedUnless(m.Result, lu.RenameResultSuccess)
	case *lu.CharacterDeleteResponse:
		if !m.Success {
			return new(RefusedError)
		}
	}
	return nil
}

// refusedUnless returns a [*RefusedError] for any result but the good one.
func refusedUnless(result, good fmt.Stringer) error {
	if result != good {
		return &RefusedError{Reason: result}
	}
	return nil
}
