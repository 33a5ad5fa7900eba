package world

import (
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/company"
	"github.com/retrowire/retrowire/protocol/lu"
)

// A Journal takes the world's changes to the disk. Its methods never wait.
type Journal interface {
	// Fault returns why nothing can be saved now, or nil.
	Fault() error
	// NewID returns an id that no stored character or item has ever had.
	NewID() lu.ObjectID
	// Append stores a change after all the earlier ones, whole or not at all.
	Append(Change)
}

// A Change is one entry of the journal. Nothing in it is modified afterwards.
type Change struct {
	Characters []CharacterChange
	Letters    []company.Letter // new or changed
	Placed     *PlacedObject    // one that an admin has placed
	Removed    *PlacedObject
	// Delayed, unless it is nil, is called if the change has to wait for a failing disk.
	Delayed func(error)
	// Done, unless it is nil, is called once the change is stored, or with the reason
	// why it never will be. Its caller holds no lock.
	Done func(error)
}

// A CharacterChange is a character as it is now. Its Missions are only those that have
// changed.
type CharacterChange struct {
	Character
	FormerItems []Item // those that are stored
}

// A transaction gathers the lasting changes that one action makes, however many rules
// it sets off. They become one entry of the journal, or are all undone.
type transaction struct {
	undo       []func()
	edits      []edit
	messages   []heldMessage // go out once the entry is stored
	events     []playerEvent // are counted towards tasks before the transaction ends
	letters    []company.Letter
	onceStored []func() // run with no lock held, before the messages go out
	afterwards []func() // must not happen if the transaction is undone
}

// An edit notes that a player's character has changed.
type edit struct {
	player      *Player
	formerItems []Item
	mission     int32 // whose record has changed, or 0
}

type heldMessage struct {
	to     *Player
	packet []byte
}

// transact is the one way in which what characters own or have earned changes. If
// change fails, memory is as it was before and nothing is sent. Otherwise the players
// are sent its messages once it is on the disk, and nobody waits for that.
//
// A transact within another joins it, and on failure undoes only its own part.
func (p *Player) transact(change func() error) error {
	in := p.instance
	if in.transaction != nil {
		return in.transaction.try(change)
	}
	if fault := in.journal.Fault(); fault != nil {
		p.warnOfDisk()
		return fmt.Errorf("it cannot be saved: %w", fault)
	}
	t := new(transaction)
	if err := in.runTransaction(t, change); err != nil {
		return err
	}
	t.commit(in.journal)
	for _, effect := range t.afterwards {
		effect()
	}
	return nil
}

func (in *instance) runTransaction(t *transaction, change func() error) error {
	in.transaction = t
	defer func() { in.transaction = nil }()
	return t.try(func() error {
		if err := change(); err != nil {
			return err
		}
		// An event can finish an achievement, whose rewards are events in their turn.
		for len(t.events) > 0 {
			next := t.events[0]
			t.events = t.events[1:]
			next.player.countEvent(next.event)
		}
		return nil
	})
}

// try undoes what change has done if that fails, or panics.
func (t *transaction) try(change func() error) error {
	before, succeeded := *t, false
	defer func() {
		if !succeeded {
			for _, undo := range slices.Backward(t.undo[len(before.undo):]) {
				undo()
			}
			*t = before
		}
	}()
	err := change()
	succeeded = err == nil
	return err
}

func (t *transaction) commit(journal Journal) {
	change := Change{Letters: t.letters}
	var players []*Player
	var releases []func(error)
	for _, e := range t.edits {
		i := slices.Index(players, e.player)
		if i < 0 {
			i, players = len(players), append(players, e.player)
			change.Characters = append(change.Characters, e.player.takeChange(e.formerItems))
			releases = append(releases, e.player.client.Hold())
		}
		if e.mission != 0 {
			change.Characters[i].Missions[e.mission] = e.player.Missions[e.mission]
		}
	}
	for _, m := range t.messages {
		m.to.client.Send(m.packet)
	}
	if len(players) == 0 {
		return
	}
	change.Done = func(err error) {
		if err == nil {
			for _, effect := range t.onceStored {
				effect()
			}
		}
		for _, release := range releases {
			release(err)
		}
	}
	change.Delayed = func(fault error) {
		for _, p := range players {
			p.tellOfDelay(fault)
		}
	}
	journal.Append(change)
}

// store appends a change of the player's that needs no transaction, and keeps back what they are
// sent from now on until it is stored.
func (p *Player) store(change Change) {
	change.Done, change.Delayed = p.client.Hold(), p.tellOfDelay
	p.instance.journal.Append(change)
}

// tellOfDelay needs no lock.
func (p *Player) tellOfDelay(error) {
	p.sendNow(Notice("The server cannot save just now. What you did last will show once it can."))
}

// takeChange returns the character for the journal, and counts it as saved.
func (p *Player) takeChange(formerItems []Item) CharacterChange {
	p.unsaved = false
	change := CharacterChange{Character: *p.Character, FormerItems: formerItems}
	change.Missions = make(map[int32]MissionRecord)
	change.Progress.Vitals = p.vitalsToKeep()
	return change
}

// edit must come before a change, within a transaction, to the character's coins,
// items or progress, or to what the player has sold.
func (p *Player) edit() {
	t := p.instance.transaction
	coins, items, progress, sold := p.Coins, p.Items, p.Progress, p.sold
	t.undo = append(t.undo, func() { p.Coins, p.Items, p.Progress, p.sold = coins, items, progress, sold })
	t.edits = append(t.edits, edit{player: p, formerItems: items})
}

// editLazily must come before a change to progress that nothing confirms. Outside a
// transaction, the next periodic save stores it.
func (p *Player) editLazily() {
	if p.instance.transaction != nil {
		p.edit()
	}
	p.unsaved = true
}

// setRecord changes the record of a mission, within a transaction.
func (p *Player) setRecord(mission int32, record MissionRecord) {
	t := p.instance.transaction
	former, existed := p.Missions[mission]
	t.undo = append(t.undo, func() {
		delete(p.Missions, mission)
		if existed {
			p.Missions[mission] = former
		}
	})
	t.edits = append(t.edits, edit{player: p, formerItems: p.Items, mission: mission})
	p.Missions[mission] = record
}

// afterwards runs an effect that cannot be undone, as soon as it is sure that the
// transaction under way will not be.
func (in *instance) afterwards(effect func()) {
	if in.transaction == nil {
		effect()
		return
	}
	in.transaction.afterwards = append(in.transaction.afterwards, effect)
}

// saveChanges hands the journal what has changed about the players without a transaction.
func (in *instance) saveChanges() {
	var change Change
	for _, p := range in.players {
		if p.unsaved {
			change.Characters = append(change.Characters, p.takeChange(p.Items))
		}
	}
	if change.Characters != nil {
		in.journal.Append(change)
	}
}
