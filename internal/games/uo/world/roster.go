package world

import (
	"errors"
	"slices"

	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/protocol/uo"
)

// SlotCount is the number of characters that every client can show.
const SlotCount = 5

// Why the character screens are refused.
var (
	ErrNoCharacter = errors.New("the slot holds no character")
	ErrInWorld     = errors.New("the character is in the world")
	ErrNameTaken   = errors.New("the name is taken")
	errNoFreeSlot  = errors.New("the account has no free slot")
)

var errAccountRemoved = errors.New("the account was removed")

// A roster finds the characters, whether they are played or not.
type roster struct {
	byAccount map[int64][]*mobile
	// byName is keyed by folded names. Two share a key only if an earlier release told them apart.
	byName map[string][]*mobile
}

func newRoster() roster {
	return roster{byAccount: make(map[int64][]*mobile), byName: make(map[string][]*mobile)}
}

func (r *roster) add(m *mobile) {
	id, key := m.character.Account, names.Fold(m.name)
	r.byAccount[id] = append(r.byAccount[id], m)
	r.byName[key] = append(r.byName[key], m)
}

func (r *roster) remove(m *mobile) {
	removeFrom(r.byAccount, m.character.Account, m)
	removeFrom(r.byName, names.Fold(m.name), m)
}

func removeFrom[K comparable](lists map[K][]*mobile, key K, m *mobile) {
	lists[key] = without(lists[key], m)
	if len(lists[key]) == 0 {
		delete(lists, key)
	}
}

func (r *roster) find(accountID int64, slot int) *mobile {
	for _, m := range r.byAccount[accountID] {
		if m.character.Slot == slot {
			return m
		}
	}
	return nil
}

// playerNamed returns the player in the world with that name in any letter case, or nil.
func (r *roster) playerNamed(name string) (found *Player) {
	for _, m := range r.byName[names.Fold(name)] {
		if m.player != nil && (found == nil || m.name == name) {
			found = m.player
		}
	}
	return found
}

// Slots returns an account's list of characters.
func (w *World) Slots(accountID int64) []uo.CharacterSlot {
	w.mu.Lock()
	defer w.mu.Unlock()
	slots := make([]uo.CharacterSlot, SlotCount)
	for slot := range slots {
		if m := w.roster.find(accountID, slot); m != nil {
			slots[slot].Name = m.name
		}
	}
	return slots
}

// FindSlot returns the slot that a new character asks for or, if that is not free, the
// first that is. Its answer holds until the next call of [World.AddCharacter].
func (w *World) FindSlot(accountID int64, wanted int, name string) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.roster.byName[names.Fold(name)] != nil {
		return 0, ErrNameTaken
	}
	if wanted >= 0 && wanted < SlotCount && w.roster.find(accountID, wanted) == nil {
		return wanted, nil
	}
	for slot := range SlotCount {
		if w.roster.find(accountID, slot) == nil {
			return slot, nil
		}
	}
	return 0, errNoFreeSlot
}

// AddCharacter takes in a new character that has been stored.
func (w *World) AddCharacter(c Character) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.addCharacter(c)
}

func (w *World) addCharacter(c Character) {
	m := &mobile{
		world: w, serial: c.Serial, name: c.Name,
		body: c.Look.body(c.Dead), hue: c.Look.bodyHue(), Place: c.Place, facing: c.Facing,
		character: &character{Character: c},
	}
	if !c.Dead {
		m.fillGauges()
	}
	w.mobiles[m.serial] = m
	w.roster.add(m)
}

// DeleteCharacter deletes a character with all that it owns, and returns its name.
func (w *World) DeleteCharacter(accountID int64, slot int) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	m := w.roster.find(accountID, slot)
	switch {
	case m == nil:
		return "", ErrNoCharacter
	case m.player != nil:
		return "", ErrInWorld
	}
	if err := w.config.Journal.Fault(); err != nil {
		return "", err
	}
	m.delete()
	return m.name, nil
}

// RemoveAccount deletes the characters of an account that is gone.
func (w *World) RemoveAccount(accountID int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if p := w.players[accountID]; p != nil {
		p.disconnect("Your account has been removed.", errAccountRemoved)
	}
	for _, m := range slices.Clone(w.roster.byAccount[accountID]) {
		m.delete()
	}
}
