package world

import (
	"errors"
	"net/netip"
	"slices"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

// maxClients bounds the pages, followers and copies of ZHelper of one player.
const maxClients = 16

var errTooManyClients = errors.New("that player has too many pages and programs connected")

// A Queue takes the messages for one client. It never waits.
type Queue interface {
	// SendLatest queues a message, and reports whether that took an unsent one with an
	// equal key out of the queue. A nil key equals no other.
	SendLatest(key any, message []byte) (replaced bool)
}

// A Conn is the connection of a ZHelper client.
type Conn interface {
	Queue
	// Close tells the client to leave. It never waits.
	Close(reason error)
}

type clientKind int

const (
	zhelperClient  clientKind = iota // is sent packets
	viewerClient                     // a page with the view link, which is sent all news
	editorClient                     // a page with the edit link
	followerClient                   // has the edit link, and is sent only the news that concerns it
)

// A Client is one connection to a board: ZHelper, a page, or the follow command. Its
// methods are safe for concurrent use.
type Client struct {
	board   *Board
	kind    clientKind
	queue   Queue
	hangUp  func(error) // only for ZHelper
	address netip.Addr

	// These are guarded by the board's lock.
	player *player // nil unless it has joined
	gone   bool    // it has left, or has been told to
}

func (b *Board) newClient(kind clientKind, queue Queue, address netip.Addr) *Client {
	return &Client{board: b, kind: kind, queue: queue, address: canonical(address)}
}

// Leave is for when the connection has ended. The player's progress stays.
func (c *Client) Leave() {
	b := c.board
	b.mu.Lock()
	defer b.mu.Unlock()
	c.gone = true
	b.pages = slices.DeleteFunc(b.pages, func(other *Client) bool { return other == c })
	b.stopWaiting(c)
	b.detach(c)
}

// Player returns who the client plays as, if it has joined.
func (c *Client) Player() (who Person, joined bool) {
	c.board.mu.Lock()
	defer c.board.mu.Unlock()
	if c.player == nil {
		return Person{}, false
	}
	return c.player.person(), true
}

// join makes c a client of the player with that name. For a client that has joined, a
// name that nobody has renames its player. A nil colour leaves the player's as it is.
func (b *Board) join(c *Client, name string, color *zhelper.Color) error {
	renamed := c.player != nil && b.rename(c.player, name)
	if !renamed {
		if err := b.attach(c, name); err != nil {
			return err
		}
	}
	p := c.player
	if color != nil {
		p.color = color
	}
	p.placeholder, p.lastSeen = false, b.sched.Now()
	b.access.pardon(p.name)
	b.unsaved = true

	if c.kind == zhelperClient {
		response := zhelper.NewHandshakeResponse()
		response.Slot = uint8(p.slot)
		c.send(response)
	}
	b.sendPlayers()
	for _, each := range p.clients {
		each.tell(nil, News{Seat: &Seat{Slot: p.slot, Name: p.name, Color: p.person().Color}})
	}
	if c.kind == editorClient {
		c.tell(latestWaiting, b.waitingNews())
	}
	b.updateTimers()
	return nil
}

// rename reports false if the name is another player's.
func (b *Board) rename(p *player, name string) bool {
	if name == "" {
		name = defaultName(p.slot)
	}
	if other := b.state.named(name); other != nil && other != p {
		return false
	}
	p.name = name
	return true
}

func (b *Board) attach(c *Client, name string) error {
	if err := b.checkLock(name, c.address); err != nil {
		return err
	}
	p, err := b.seatedPlayer(name)
	if err != nil {
		return err
	}
	if len(p.clients) >= maxClients {
		return errTooManyClients
	}
	b.detach(c)
	c.player = p
	p.clients = append(p.clients, c)
	return nil
}

// detach parts a client from its player, if it has one.
func (b *Board) detach(c *Client) {
	p := c.player
	if p == nil {
		return
	}
	c.player = nil
	p.clients = slices.DeleteFunc(p.clients, func(other *Client) bool { return other == c })
	if p.locator == c {
		b.clearLocation(p)
	}
	if !p.present() {
		p.lastSeen = b.sched.Now()
		b.unsaved = true
		b.sendPlayers()
		b.updateTimers()
	}
}

// turnAway disconnects ZHelper. A page loses its seat, and goes on watching.
func (b *Board) turnAway(c *Client, reason error) {
	if c.kind == zhelperClient {
		c.gone = true
		c.hangUp(reason)
	} else {
		c.tell(nil, News{Seat: &Seat{Slot: zhelper.Nobody, Refusal: reason.Error()}})
	}
	b.stopWaiting(c)
	b.detach(c)
}

// expel turns away all the clients of a player.
func (b *Board) expel(p *player, reason error) {
	for _, c := range slices.Clone(p.clients) {
		b.turnAway(c, reason)
	}
}

// clients returns all that have joined.
func (b *Board) clients(yield func(*Client) bool) {
	for _, p := range b.state.players {
		for _, c := range p.clients {
			if !yield(c) {
				return
			}
		}
	}
}
