package server

import (
	"errors"
	"fmt"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// features has every expansion up to the one with gargoyles, so that the client can draw all three races.
const features = uo.FeaturesSecondAge | uo.FeaturesRenaissance | uo.FeaturesThirdDawn | uo.FeaturesBlackthornsRevenge |
	uo.FeaturesAgeOfShadows | uo.FeaturesSamuraiEmpire | uo.FeaturesMondainsLegacy | uo.FeaturesStygianAbyss

const listFlags = uo.CharacterListFlagsAskBeforeLogout | uo.CharacterListFlagsContextMenus |
	uo.CharacterListFlagsSamuraiAndNinja | uo.CharacterListFlagsElves

var (
	errBadKey      = errors.New("its key is unknown, used, expired or another's")
	errDiskBacklog = errors.New("too many of its packets were waiting for the disk")
)

// A gameClient is a connection that has redeemed its key. It implements [world.Client].
type gameClient struct {
	*client
	outbox    *journal.Outbox
	roundTrip time.Duration
	listed    wire.Version  // the version that the list of cities was made for
	player    *world.Player // nil on the character screens
}

func (g *gameClient) Socket() world.Socket      { return g.Conn }
func (g *gameClient) SendInOrder(packet []byte) { g.outbox.Send(packet) }
func (g *gameClient) Hold() (release func())    { return g.outbox.Hold() }

func (c *client) serveGame(login *uo.GameLogin) {
	if cipher := c.stream.ServerCipher(); cipher != nil {
		c.Encrypt(cipher)
	}
	now := time.Now()
	t, ok := c.server.relay.redeem(login.Key, login.Account, login.Password, now)
	err := errBadKey
	if ok {
		err = t.session.Err()
	}
	if err != nil {
		c.WarnLimited("closed a game connection", "account", login.Account, "reason", err)
		c.rejectAtClose(err)
		return
	}
	defer c.admit(t.session)()
	if _, reported := c.stream.Version(); !reported {
		c.stream.SetVersion(t.version, t.reported)
	}

	g := &gameClient{
		client: c,
		outbox: journal.NewOutbox(c.Send, c.server.options.QueueBytes, func() { c.Close(errDiskBacklog) }),
		// The key's way out, the new connection and the key's way back took two round trips.
		roundTrip: now.Sub(t.issued) / 2,
	}
	if err := g.chooseCharacter(); err != nil {
		c.WarnLimited("closed a game connection", "account", c.Account().Name, "reason", err)
	}
	if g.player == nil {
		c.rejectAtClose(c.reason())
		return
	}
	defer g.leave()
	g.play()
}

// chooseCharacter serves the character screens, until the player is in the world or the connection closes.
func (g *gameClient) chooseCharacter() (err error) {
	g.listed, _ = g.stream.Version()
	g.send(&uo.SupportedFeatures{Features: features, OldFeatures: uint16(features & 0xffff)})
	list := uo.NewCharacterList()
	list.Slots = g.server.world.Slots(g.Account().ID)
	list.Cities, list.Flags = g.server.world.Cities(g.listed), listFlags
	g.send(list)

	for m := range g.requests {
		switch m := m.(type) {
		case *uo.CreateCharacterOld:
			err = g.create(&m.Character)
		case *uo.CreateCharacterNew:
			err = g.create(&m.Character)
		case *uo.PlayCharacter:
			err = g.enter(int(m.Slot))
		case *uo.DeleteCharacter:
			g.delete(int(m.Slot))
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
	for m := range g.requests {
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
	character, err := g.server.world.NewCharacter(draft, version, g.listed)
	if err == nil {
		character.Account, character.Slot = g.Account().ID, int(draft.Slot)
		err = g.server.createCharacter(&character)
	}
	if err != nil {
		g.refuse(err, "character", draft.Name)
		return nil
	}
	g.Log.Info("made a character", "account", g.Account().Name, "character", character.Name)
	return g.enter(character.Slot)
}

func (g *gameClient) enter(slot int) error {
	version, err := g.version()
	if err != nil {
		return err
	}
	g.player, err = g.server.world.Enter(g.Account().ID, slot, g, world.Link{Version: version, RoundTrip: g.roundTrip})
	if err != nil {
		g.refuse(err, "slot", slot)
		return nil
	}
	g.Log.Info("joined",
		"account", g.Account().Name, "character", g.player.Name(), "version", version, "encrypted", g.stream.Encrypted())
	return nil
}

// refuse tells the client what it has words for, and the log the rest.
func (g *gameClient) refuse(err error, key string, value any) {
	g.WarnLimited("refused a character", "account", g.Account().Name, key, value, "reason", err)
	popup := uo.PopupCouldNotAttach
	switch {
	case errors.Is(err, world.ErrNoCharacter):
		popup = uo.PopupNoSuchCharacter
	case errors.Is(err, world.ErrNameTaken):
		popup = uo.PopupNameTaken
	case errors.Is(err, world.ErrBadName):
		popup = uo.PopupInvalidName
	}
	g.send(&uo.PopupMessage{Message: popup})
}

func (g *gameClient) delete(slot int) {
	name, err := g.server.world.DeleteCharacter(g.Account().ID, slot)
	if err == nil {
		err = g.server.env.Journal.Flush() // If this fails the journal tries again, but nothing is confirmed.
	}
	switch {
	case errors.Is(err, world.ErrNoCharacter):
		g.send(&uo.CharacterDeleteResult{Reason: uo.DeleteRefusalNoSuchCharacter})
	case errors.Is(err, world.ErrInWorld):
		g.send(&uo.CharacterDeleteResult{Reason: uo.DeleteRefusalBeingPlayed})
	case err != nil:
		g.WarnLimited("cannot delete a character", "account", g.Account().Name, "err", err)
		g.send(&uo.CharacterDeleteResult{Reason: uo.DeleteRefusalBadRequest})
	default:
		g.Log.Info("deleted a character", "account", g.Account().Name, "character", name)
		g.send(&uo.CharacterListUpdate{Slots: g.server.world.Slots(g.Account().ID)})
	}
}

// play passes the client's messages to the world, until the connection closes.
func (g *gameClient) play() {
	for m := range g.requests {
		switch m.(type) {
		case *uo.LogoutRequest:
			g.send(uo.NewLogoutAck()) // The client hangs up on it.
		case *uo.ClientInfo: // By this the stream tells one client from another of the same version.
			version, _ := g.stream.Version()
			g.player.SetVersion(version)
		default:
			g.Batch(func() { g.player.Handle(m) })
		}
	}
}

// leave tells a player who is still there why the login has ended, as by a ban.
func (g *gameClient) leave() {
	g.player.Leave()
	if err := g.session.Err(); err != nil {
		g.Farewell(g.encode(world.SystemMessage(fmt.Sprintf("You are logged out: %v.", err))))
	}
	g.Log.Info("left", "account", g.Account().Name, "character", g.player.Name(), "reason", g.reason())
}
