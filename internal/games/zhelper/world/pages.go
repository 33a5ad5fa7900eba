package world

// This file is a board's side of its pages: what they may do, and what they are told.

import (
	"errors"
	"net/netip"
	"strings"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

const feedLength = 50

// Why a page's request is refused.
var (
	ErrNotJoined  = errors.New("only a player can change the board")
	ErrBadRequest = errors.New("that is no request")
)

var (
	errViewOnly  = errors.New("this link is for watching")
	errOtherRun  = errors.New("the board has been reset or replaced")
	errOvertaken = errors.New("someone else has changed it")
)

// ConnectPage tells a page the whole board, and from then on of every change. The edit
// link also admits ZHelper from the page's address.
func (b *Board) ConnectPage(queue Queue, address netip.Addr, welcome Welcome) *Client {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.newClient(viewerClient, queue, address)
	b.pages = append(b.pages, c)
	c.tell(nil, News{
		Time: b.sched.Now().UnixMilli(), Welcome: &welcome, Board: b.whole(),
		Players: b.people(), Locations: b.locations(), Locked: &b.access.locked,
	})
	if welcome.Editable {
		c.kind = editorClient
		b.admit(c.address)
	}
	return c
}

// ConnectFollower returns the client of a follow command, which has shown the edit link.
func (b *Board) ConnectFollower(queue Queue, address netip.Addr, welcome Welcome) *Client {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.newClient(followerClient, queue, address)
	c.tell(nil, News{Welcome: &welcome, Race: new(b.inRace())})
	b.admit(c.address)
	return c
}

// Request acts on a message from a page or a follower, and answers it. An error means
// that it was none of those which follow the hello.
func (c *Client) Request(r Request) error {
	b := c.board
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case c.gone:
	case r.Join != nil:
		b.joinPage(c, *r.Join)
	case r.Mark != nil:
		result := Answer{ID: r.Mark.ID}
		if err := b.mark(c.player, *r.Mark); err != nil {
			result.Refusal = err.Error()
		}
		c.tell(nil, News{Answer: &result})
	case r.Decide == nil && r.Sighting == nil:
		return ErrBadRequest
	case c.player == nil: // It has been told that it has no seat.
	case r.Decide != nil:
		b.decide(*r.Decide)
	default:
		b.follow(c, *r.Sighting)
	}
	return nil
}

func (b *Board) joinPage(c *Client, who Join) {
	err := errViewOnly
	if c.kind != viewerClient {
		err = b.join(c, cleanName(who.Name), who.Color)
	}
	if err != nil {
		b.turnAway(c, err)
	} else if c.kind == followerClient {
		c.tell(latestRace, News{Race: new(b.inRace())}) // It may have changed since the welcome.
	}
}

// mark sets a cell. One that ZHelper has too is set by an ordinary update.
func (b *Board) mark(by *player, m Mark) error {
	was := b.state.valueOf(m.Cell)
	switch {
	case by == nil:
		return ErrNotJoined
	case m.Run != b.run:
		return errOtherRun
	case m.If != nil && was != *m.If && was != m.Value:
		return errOvertaken
	}
	if kind, onWire := wireKinds[m.Cell.kind()]; onWire {
		update, err := kind.updateOf(m.Cell, m.Value)
		if err != nil {
			return err
		}
		return b.relay(by, update)
	}
	if err := b.state.set(m.Cell, m.Value); err != nil || was == m.Value {
		return err
	}
	b.announce(by, m.Cell, was, m.Value)
	if m.Cell == raceCell {
		b.tellFollowers()
	}
	return nil
}

// announce tells the pages of a cell that a player has changed.
func (b *Board) announce(by *player, name cell, was, now value) {
	b.unsaved = true
	b.ensureOwner(name, now)
	news := News{Cells: cellValues{name: now}}
	// A pick-up's time comes and goes with it, so only a correction is worth a line of its own.
	if isTime := strings.HasSuffix(name.kind(), "_time"); !isTime || was != (value{}) && now != (value{}) {
		news.Change = b.addToFeed(change{By: by.person(), Cell: name, Value: now, Was: was})
	}
	if dungeon := name.dungeon(); dungeon != zhelper.None {
		b.latestMap = dungeon
		news.LatestMap = &dungeon
	}
	b.show(name, news)
}

func (b *Board) addToFeed(c change) *change {
	c.Time = b.sched.Now().UnixMilli()
	b.feed = append(b.feed[max(len(b.feed)-feedLength+1, 0):], c)
	return &c
}

// showCell tells of a change that the server has made.
func (b *Board) showCell(name cell) {
	b.unsaved = true
	b.show(name, News{Cells: cellValues{name: b.state.valueOf(name)}})
}

// show encodes n once, for all pages.
func (b *Board) show(key any, n News) {
	if len(b.pages) == 0 {
		return
	}
	text := n.Encode()
	for _, c := range b.pages {
		c.queue.SendLatest(key, text)
	}
}

// tell sends news to one client, unless that is ZHelper.
func (c *Client) tell(key any, n News) {
	if c.kind != zhelperClient {
		c.queue.SendLatest(key, n.Encode())
	}
}

func (b *Board) whole() *wholeBoard {
	return &wholeBoard{
		Run: b.run, Cells: b.state.cells(), Feed: b.feed, Restorable: b.previous != nil, LatestMap: b.latestMap,
	}
}
