package world

import (
	"fmt"
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// diskWarningGap is the least time between two notices to a player that the disk fails.
const diskWarningGap = 10 * time.Second

// A Client is a player's connection. Its methods never wait, and never call the world.
type Client interface {
	// Send sends a packet, after all that a Hold keeps back.
	Send(packet []byte)
	// SendNow sends packets that need not wait for the disk, such as what all can see.
	SendNow(packets ...[]byte)
	// SendSoon is SendNow for news of others, which a busy server may hold back for a moment.
	SendSoon(packet []byte)
	// Hold keeps back what Send is given from now on, until release is called. A release
	// with an error means that the change is lost, and must drop the client instead.
	Hold() (release func(error))
	// Backlog returns the number of bytes that the client has yet to acknowledge.
	Backlog() int
	// IsAdmin reports whether the account is an admin's now.
	IsAdmin() bool
	// Transfer says that the player has left for the zone that their character's Place
	// names. It is called only from within [Player.Handle] or a command of that player.
	Transfer()
}

// A Player is one visit of a character to one instance. Its exported methods take the
// instance's lock. Of the Character, others may read only ID, Account and Name until the
// player has left.
type Player struct {
	*Character
	world    *World
	instance *instance
	client   Client

	networkID lu.NetworkID // 0 until the client has loaded the zone, and after the visit
	left      bool
	unsaved   bool
	warnedAt  time.Time // of a failing disk
	social    lu.Social

	frame   lu.Frame
	moves   moveState
	jump    jump
	view    view
	inside  []*object // the volumes that they are in
	gravity float32
	jetpack bool
	landing bool // by rocket, and the client has not yet said that it is done

	vitals, most Vitals
	dead         bool
	immuneUntil  time.Time
	gear         gear
	casting      casting
	building     *object // the quickbuild that they work on

	droppedCoins int64 // that lie about for this player
	drops        []*drop
	sold         []soldItem // oldest first
	tradeInvite  tradeInvite
	offer        *offer
	choice       choice
	owedRewards  bool // of an achievement, for which the bags had no room
	launch       launch
	held         lu.ObjectID   // the rocket or module in their hands, if any
	formerOutfit []lu.ObjectID // what they wore before they began to build a rocket
}

// isPresent reports whether the player has loaded the zone, and is still in it.
func (p *Player) isPresent() bool { return p.networkID != 0 }

// send sends a message in order with what confirms the player's changes. Within a
// transaction it is such a confirmation itself.
func (p *Player) send(m wire.Message) {
	packet := p.instance.encode(m)
	if t := p.instance.transaction; t != nil {
		t.messages = append(t.messages, heldMessage{p, packet})
		return
	}
	p.client.Send(packet)
}

// sendNow sends a message that has nothing to do with what is stored.
func (p *Player) sendNow(m wire.Message) { p.client.SendNow(p.instance.encode(m)) }

// sendShared sends a packet that others get too. It is urgent only for the player whose request has caused it.
func (p *Player) sendShared(packet []byte) {
	if p == p.instance.asker {
		p.client.SendNow(packet)
	} else {
		p.client.SendSoon(packet)
	}
}

// refuse sends the answer to a request that has changed nothing. It keeps its turn,
// unless that would have it wait for a failing disk.
func (p *Player) refuse(m wire.Message) {
	if p.instance.transaction == nil && p.instance.journal.Fault() != nil {
		p.sendNow(m)
		return
	}
	p.send(m)
}

// tell sends a game message about the player to their own client, once that has been
// shown the player.
func (p *Player) tell(m lu.GameMessage) {
	if p.isPresent() {
		m.SetSubject(p.ID)
		p.send(m)
	}
}

// tellAll sends a game message about the player to all in the instance.
func (p *Player) tellAll(m lu.GameMessage) {
	m.SetSubject(p.ID)
	p.instance.broadcast(m, nil)
}

func (p *Player) notice(text string) { p.refuse(Notice(text)) }

func (p *Player) warnOfDisk() {
	if now := p.instance.timers.Now(); now.Sub(p.warnedAt) >= diskWarningGap {
		p.warnedAt = now
		p.notice("The server cannot save just now, so nothing can be gained or spent.")
	}
}

// gmLevel is civilian for one who has ceased to be an admin.
func (p *Player) gmLevel() lu.GMLevel {
	if !p.client.IsAdmin() {
		return lu.GMLevelCivilian
	}
	return p.Progress.GMLevel
}

// CheckLength refuses a client's text that is too long to keep or pass on.
func (l Limits) CheckLength(text string) error {
	if wire.UTF16LE.Units(text) > l.MaxText {
		return fmt.Errorf("it is longer than %d characters", l.MaxText)
	}
	return nil
}

// A Status is what the server shows of a player outside their zone.
type Status struct {
	Zone     lu.Zone
	Position lu.Vec3
	GMLevel  lu.GMLevel
}

// Status returns where the player is, or zero once they have left.
func (p *Player) Status() (status Status) {
	p.whileHere(func() { status = Status{p.instance.id, p.frame.Position, p.gmLevel()} })
	return status
}

// whileHere runs work under the instance's lock, unless the player has left.
func (p *Player) whileHere(work func()) {
	p.instance.locked(func() {
		if !p.left {
			work()
		}
	})
}

// Say shows a line to all in the instance, and returns their number. The channel is always
// the local one, so that no line can pass for the server's or a guild's.
func (p *Player) Say(text string) (listeners int) {
	p.whileHere(func() {
		line := lu.NewGeneralChatMessage()
		line.SenderName, line.SenderID, line.GMLevel, line.Text = p.Name, p.ID, p.gmLevel(), text
		p.instance.broadcast(line, nil)
		listeners = len(p.instance.present)
	})
	return listeners
}

// SetGuild shows the player's guild, or none, to all who see them.
func (p *Player) SetGuild(id lu.ObjectID, name string) {
	p.whileHere(func() {
		p.social.GuildID, p.social.GuildName = id, name
		p.update(lu.Player{Character: lu.Character{Social: wire.Some(p.social)}}, nil)
	})
}

func (p *Player) emote(m *lu.PlayEmote) error {
	if m.EmoteID == 0 {
		return nil
	}
	p.tellAll(&lu.EmotePlayed{EmoteID: m.EmoteID, Target: m.Target})
	done := event{kind: emoteTask, detail: m.EmoteID}
	if at, err := p.usable(m.Target); err == nil {
		done.target = int32(at.lot)
	}
	p.raise(done)
	return nil
}
