package world

import (
	"bytes"
	"errors"
	"time"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

var errReplaced = errors.New("the account has logged in again")

// A Socket takes a player's packets, and never waits.
type Socket interface {
	// Send queues a copy of a compressed packet.
	Send(packet []byte)
	// SendSoon is Send for news of others, which a busy server may hold back for a moment.
	SendSoon(packet []byte)
}

// A Client is the connection and the account behind a player. None of its methods may wait.
type Client interface {
	// Socket is asked for once. To go through the Client would cost cache misses for each viewer of a step.
	Socket() Socket
	// SendInOrder is [Socket.Send] for a packet that waits behind every hold. It may keep the packet.
	SendInOrder(packet []byte)
	// Hold keeps back what SendInOrder is given from now on, until release is called.
	Hold() (release func())
	// Close begins to end the connection.
	Close(reason error)
	// Account returns the account as it stands now.
	Account() account.Account
	// Audit notes a command for the admins' log.
	Audit(command, arguments string)
}

// A Link is what the login has found out about a client.
type Link struct {
	Version   wire.Version
	RoundTrip time.Duration
}

// A Player is a character in play: its mobile, and all that ends with the connection.
type Player struct {
	*mobile
	socket  Socket
	version wire.Version
	client  Client
	waiting bool // The client's ordered packets are held for the current action.

	throttle  throttle
	stepTimer *sched.Timer // for the step at the head of the throttle's queue
	lastStep  time.Time
	weight    int // in stones, as of the last action's end

	origin   origin
	nextLift time.Time
	opened   map[uo.Serial]bool // the containers whose contents the client has
	bankOpen bool

	cursor     *cursor
	lastCursor uint32
	pointedAt  Place                                     // the last spot of ground, at the height that the client gave
	gumps      map[gumpKind]func(*uo.GumpResponse) error // those that are open

	light       int
	lightTimer  *sched.Timer
	nightSight  *sched.Timer
	bandaging   *sched.Timer
	meditating  bool
	nearReviver bool
	nextPotion  time.Time
	nextSkill   time.Time
	nextCast    time.Time

	trade        *trade
	party        *party
	invitation   *invitation
	partyMayLoot bool
}

// Enter puts an account's character into the world. If the account is playing already, as over a
// connection that has died unnoticed, this login replaces that one.
func (w *World) Enter(accountID int64, slot int, client Client, link Link) (*Player, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	m := w.roster.find(accountID, slot)
	if m == nil {
		return nil, ErrNoCharacter
	}
	if earlier := w.players[accountID]; earlier != nil {
		earlier.disconnect("Your account has logged in from somewhere else.", errReplaced)
	}
	m.dress()
	notice := m.findFooting()

	p := &Player{
		mobile: m, socket: client.Socket(), client: client, version: link.Version, throttle: newThrottle(link.RoundTrip),
		opened: make(map[uo.Serial]bool),
		gumps:  make(map[gumpKind]func(*uo.GumpResponse) error),
	}
	p.stepTimer = w.sched.NewTimer(p.moveAsDue)
	p.lightTimer = w.sched.Every(lightPeriod, p.updateLight)
	m.player, w.players[accountID] = p, p
	p.weight = m.carriedWeight()
	p.welcome(notice)
	m.regenerateAll()
	return p, nil
}

func (p *Player) welcome(notice string) {
	w, now := p.world, p.world.now()
	confirmation := uo.NewLoginConfirmation()
	confirmation.Serial, confirmation.Body, confirmation.Direction = p.serial, p.body, p.facing
	confirmation.X, confirmation.Y = uint16(p.X), uint16(p.Y)
	confirmation.ZHigh, confirmation.Z = int8(p.clientHeight()>>8), int8(p.clientHeight())
	confirmation.MapWidth, confirmation.MapHeight = uint16(p.facet().Width), uint16(p.facet().Height)

	p.send(confirmation)
	p.send(&uo.MapChange{Map: p.Map})
	p.send(&uo.SeasonChange{Season: uo.SeasonSummer, PlaySound: true})
	p.placeClient()
	p.light = w.lightAt(p.Place)
	p.send(&uo.GlobalLightLevel{Level: uint8(p.light)})
	p.seeMobile(p.mobile)
	p.send(p.ownStatus())
	p.send(p.warMode())
	p.appearAt(p.Place)
	p.send(&uo.LoginComplete{})
	p.greet()
	if notice != "" {
		p.tell("%s", notice)
	}
	if p.clientHeight() != p.Z {
		p.tell("The shard has no map files and cannot tell how high the ground is here. Take a step to land.")
	}
	p.send(p.statLocks())
	p.send(&uo.CurrentTime{Hour: uint8(now.Hour()), Minute: uint8(now.Minute()), Second: uint8(now.Second())})
	if speed := p.character.Speed; speed != uo.SpeedModeNormal {
		p.send(&uo.SpeedControl{Mode: speed})
	}
	p.seekRevival()
}

// SetVersion follows the client's stream, which may learn more of its layouts after the login.
func (p *Player) SetVersion(version wire.Version) {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	p.version = version
}

// Name returns the character's name, which never changes.
func (p *Player) Name() string { return p.name }

// Leave takes the player out of the world, unless that has happened already. It is the last call to p.
func (p *Player) Leave() {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	if p.inPlay() {
		p.leave()
	}
}

// inPlay is false once the player has left, even if the same character has entered again since.
func (p *Player) inPlay() bool { return p.player == p }

func (p *Player) leave() {
	p.throttle.reset()
	for _, timer := range []*sched.Timer{p.stepTimer, p.lightTimer, p.nightSight, p.bandaging} {
		timer.Stop()
	}
	p.dropCursor()
	p.halt()
	p.declineInvitation()
	p.leaveParty()
	p.disappear()
	p.player, p.atWar = nil, false
	delete(p.world.players, p.character.Account)
	p.cancelTrade()
	p.putAwayLooseItems()
}

// disconnect tells the player why, takes them out of the world and closes their connection.
func (p *Player) disconnect(why string, reason error) {
	p.tell("%s", why)
	p.client.Close(reason)
	p.leave()
}

func (p *Player) encode(m wire.Message) []byte { return p.world.encoder.Compressed(m, p.version) }

// send is for a packet that says nothing of items, and so need not wait for the disk.
func (p *Player) send(m wire.Message) { p.socket.Send(p.encode(m)) }

// confirm is for every packet about items. It keeps them in order, and holds back
// those that follow a lasting change until that is on the disk.
func (p *Player) confirm(m wire.Message) { p.confirmPacket(bytes.Clone(p.encode(m))) }

func (p *Player) confirmPacket(packet []byte) {
	if a := &p.world.action; a.lasting() && !p.waiting {
		p.waiting = true
		a.waiting = append(a.waiting, p)
		a.releases = append(a.releases, p.client.Hold())
	}
	p.client.SendInOrder(packet)
}
