package server

import (
	"errors"
	"fmt"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// features has every expansion up to the one with gargoyles, so that the client
// can draw all three peoples.
const features = uo.FeaturesSecondAge | uo.FeaturesRenaissance | uo.FeaturesThirdDawn | uo.FeaturesBlackthornsRevenge |
	uo.FeaturesAgeOfShadows | uo.FeaturesSamuraiEmpire | uo.FeaturesMondainsLegacy | uo.FeaturesStygianAbyss

// A gameClient is a connection that has redeemed its key.
type gameClient struct {
	*client
	roundTrip time.Duration
	player    *world.Player // nil on the character screens
}

func (c *client) serveGame(login *uo.GameLogin) {
	now := time.Now()
	t, ok := c.server.relay.redeem(login.Key, login.Account, login.Password, now)
	if !ok || t.session.Err() != nil {
		c.WarnLimited("closed a game connection whose key is unknown, used, expired or another's", "account", login.Account)
		return
	}
	defer c.admit(t.session)()
	if _, reported := c.stream.Version(); !reported {
		c.stream.SetVersion(t.version, t.reported)
	}
	if cipher := c.stream.ServerCipher(); cipher != nil {
		c.Encrypt(cipher)
	}

	// The key's way out, the new connection and the key's way back took two round trips.
	g := &gameClient{client: c, roundTrip: now.Sub(t.issued) / 2}
	defer g.leave()
	if err := g.chooseCharacter(); err != nil {
		c.WarnLimited("closed a game connection", "account", c.Account().Name, "reason", err)
		return
	}
	g.play()
}

// chooseCharacter serves the character screens, until the player is in the world
// or the connection closes.
func (g *gameClient) chooseCharacter() error {
	slots, err := g.server.characters.slots(g.Context(), g.Account().ID)
	if err != nil {
		return err
	}
	g.send(&uo.SupportedFeatures{Features: features, OldFeatures: uint16(features & 0xffff)})
	list := uo.NewCharacterList()
	list.Slots, list.Cities = slots, g.server.world.Cities()
	list.Flags = uo.CharacterListFlagsAskBeforeLogout | uo.CharacterListFlagsSamuraiAndNinja | uo.CharacterListFlagsElves
	g.send(list)

	for m := range g.messages {
		switch m := m.(type) {
		case *uo.CreateCharacterOld:
			err = g.create(&m.Character)
		case *uo.CreateCharacterNew:
			err = g.create(&m.Character)
		case *uo.PlayCharacter:
			err = g.enter(int64(m.Slot))
		case *uo.DeleteCharacter:
			err = g.delete(int64(m.Slot))
		}
		if err != nil || g.player != nil {
			return err
		}
	}
	return nil
}

// version asks a client that has not told it yet, and waits for the answer. What
// follows the character screens depends on it.
func (g *gameClient) version() (wire.Version, error) {
	if version, reported := g.stream.Version(); reported {
		return version, nil
	}
	g.send(&uo.ClientVersionRequest{})
	for m := range g.messages {
		if answer, ok := m.(*uo.ClientVersion); ok { // The stream has taken note of it.
			if version, reported := g.stream.Version(); reported {
				return version, nil
			}
			return 0, fmt.Errorf("the client's version %.20q is not one such as 7.0.95.0", answer.Version)
		}
	}
	return 0, g.reason()
}

func (g *gameClient) create(draft *uo.CharacterDraft) error {
	version, err := g.version()
	if err != nil {
		return err
	}
	character, err := g.server.world.NewCharacter(draft, version)
	if err != nil {
		g.refuse(draft.Name, err)
		return nil
	}
	slot, err := g.server.characters.add(g.Context(), g.Account().ID, int(draft.Slot), &character)
	if err != nil {
		g.refuse(draft.Name, err)
		return nil
	}
	g.Log.Info("made a character", "account", g.Account().Name, "character", character.Name)
	return g.enter(int64(slot))
}

func (g *gameClient) enter(slot int64) error {
	version, err := g.version()
	if err != nil {
		return err
	}
	link := world.Link{Version: version, RoundTrip: g.roundTrip}
	if g.player, err = g.server.characters.enter(g.Context(), g.Account().ID, slot, g.client, link); err != nil {
		g.refuse("", err)
		return nil
	}
	g.Log.Info("joined", "account", g.Account().Name, "character", g.player.Name(), "version", version, "encrypted", g.stream.Encrypted())
	return nil
}

// refuse tells the client what it has words for, and the log the rest.
func (g *gameClient) refuse(name string, err error) {
	g.WarnLimited("refused a character", "account", g.Account().Name, "character", name, "reason", err)
	popup := uo.PopupCouldNotAttach
	switch {
	case errors.Is(err, errNoCharacter):
		popup = uo.PopupNoSuchCharacter
	case errors.Is(err, errNameTaken):
		popup = uo.PopupNameTaken
	case errors.Is(err, world.ErrInWorld):
		popup = uo.PopupAlreadyInWorld
	case errors.Is(err, world.ErrBadName):
		popup = uo.PopupInvalidName
	}
	g.send(&uo.PopupMessage{Message: popup})
}

func (g *gameClient) delete(slot int64) error {
	name, err := g.server.characters.remove(g.Context(), g.Account().ID, slot)
	switch {
	case errors.Is(err, errNoCharacter):
		g.send(&uo.CharacterDeleteResult{Reason: uo.DeleteRefusalNoSuchCharacter})
	case errors.Is(err, world.ErrInWorld):
		g.send(&uo.CharacterDeleteResult{Reason: uo.DeleteRefusalBeingPlayed})
	case err != nil:
		g.WarnLimited("cannot delete a character", "account", g.Account().Name, "err", err)
		g.send(&uo.CharacterDeleteResult{Reason: uo.DeleteRefusalBadRequest})
	default:
		g.Log.Info("deleted a character", "account", g.Account().Name, "character", name)
		slots, err := g.server.characters.slots(g.Context(), g.Account().ID)
		if err != nil {
			return err
		}
		g.send(&uo.CharacterListUpdate{Slots: slots})
	}
	return nil
}

// play passes the client's messages to the world, until the connection closes.
func (g *gameClient) play() {
	for m := range g.messages {
		if _, ok := m.(*uo.LogoutRequest); ok {
			g.send(uo.NewLogoutAck()) // The client hangs up on it.
		} else {
			g.player.Handle(m)
		}
	}
}

func (g *gameClient) leave() {
	if g.player != nil {
		g.player.Leave()
		g.Log.Info("left", "account", g.Account().Name, "character", g.player.Name(), "reason", g.reason())
	}
}
