package world

// ZHelper's protocol has no password, so its clients are let in by their address. Pages
// are let in by their link, which the server checks. The lock applies to both.

import (
	"errors"
	"maps"
	"net/netip"
	"slices"
	"time"
)

const (
	// admissionLife is counted from an address's last use. It ends because home addresses change hands.
	admissionLife = 30 * 24 * time.Hour
	maxAdmitted   = 256
	maxKicks      = 64
)

var (
	errLocked       = errors.New("the board is locked against newcomers")
	errKicked       = errors.New("the host has kicked you")
	errKickedLocked = errors.New("the host has kicked you, and the board is locked")
	errLinkReplaced = errors.New("the host has replaced the edit link")
)

// access says who may join. It names addresses, so it is never exported or sent to a page.
type access struct {
	locked bool // against names that the board does not have; it is stored in a column of its own
	// Open lets in ZHelper from any address.
	Open bool `json:"open,omitempty"`
	// Admitted has the time at which each address was last let in.
	Admitted map[netip.Addr]time.Time `json:"admitted,omitempty"`
	Kicks    []kick                   `json:"kicks,omitempty"`
}

// A kick keeps a player out while the board is locked. The addresses keep them from
// coming back under the name of a teammate, which they may have read on the stream.
type kick struct {
	Name      string       `json:"name"`
	Addresses []netip.Addr `json:"addresses,omitempty"`
}

// canonical gives one spelling to an address, however a socket reports it.
func canonical(address netip.Addr) netip.Addr { return address.Unmap().WithZone("") }

// pardon forgets the kick of a player who has been let in again.
func (a *access) pardon(name string) {
	a.Kicks = slices.DeleteFunc(a.Kicks, func(k kick) bool { return SameName(k.Name, name) })
}

func (b *Board) checkLock(name string, address netip.Addr) error {
	if !b.access.locked {
		return nil
	}
	for _, k := range b.access.Kicks {
		if SameName(k.Name, name) || slices.Contains(k.Addresses, address) {
			return errKickedLocked
		}
	}
	if p := b.state.named(name); p == nil || p.placeholder {
		return errLocked
	}
	return nil
}

func (b *Board) isAdmitted(address netip.Addr) bool {
	last, admitted := b.access.Admitted[address]
	return admitted && b.sched.Now().Sub(last) < admissionLife
}

// admit lets in ZHelper from an address: the clients that wait there, and later ones.
func (b *Board) admit(address netip.Addr) {
	if b.config.IsLocal(address) {
		return
	}
	admitted := b.access.Admitted
	if admitted == nil {
		admitted = make(map[netip.Addr]time.Time)
		b.access.Admitted = admitted
	}
	admitted[address] = b.sched.Now()
	if len(admitted) > maxAdmitted {
		byLastUse := func(x, y netip.Addr) int { return admitted[x].Compare(admitted[y]) }
		delete(admitted, slices.MinFunc(slices.Collect(maps.Keys(admitted)), byLastUse))
	}
	b.unsaved = true
	b.letIn(func(w *waiter) bool { return w.Address == address })
}

// Admit lets in ZHelper from an address, whether or not it is waiting.
func (b *Board) Admit(address netip.Addr) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.admit(canonical(address))
}

// ForgetAdmissions is for when the edit link is replaced, since whoever had the old one
// was admitted by it. It disconnects the ZHelper clients that would now have to ask.
func (b *Board) ForgetAdmissions() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.access.Admitted = nil
	b.unsaved = true
	for _, c := range slices.Collect(b.clients) {
		if c.kind == zhelperClient && !b.mayEnter(c.address) {
			b.turnAway(c, errLinkReplaced)
		}
	}
}

func (b *Board) mayEnter(address netip.Addr) bool {
	return b.config.IsLocal(address) || b.access.Open || b.isAdmitted(address)
}

// Access reports whether the board is locked, and whether it is open to every address.
func (b *Board) Access() (locked, open bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.access.locked, b.access.Open
}

// SetLocked shuts out newcomers and kicked players, or lets them in again.
func (b *Board) SetLocked(locked bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.access.locked = locked
	b.unsaved = true
	b.show(latestLock, News{Locked: &locked})
	for _, w := range slices.Clone(b.waiting) {
		if err := b.checkLock(w.Name, w.Address); err != nil {
			b.turnAway(w.client, err)
		}
	}
}

// SetOpen lets in ZHelper from every address, or stops that. Those who are in stay.
func (b *Board) SetOpen(open bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.access.Open = open
	b.unsaved = true
	b.letIn(func(*waiter) bool { return open })
}

// Kick disconnects all the clients of a player who is present. The player keeps their
// progress, but must be admitted anew, and stays out while the board is locked.
func (b *Board) Kick(id int) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.state.find(func(p *player) bool { return p.id == id && p.present() })
	if p == nil {
		return ErrNoPlayer
	}
	k := kick{Name: p.name}
	for _, c := range p.clients {
		if !slices.Contains(k.Addresses, c.address) && !b.isShared(c.address, p) {
			k.Addresses = append(k.Addresses, c.address)
			delete(b.access.Admitted, c.address)
		}
	}
	kicks := b.access.Kicks
	b.access.Kicks = append(kicks[max(len(kicks)-maxKicks+1, 0):], k)
	b.expel(p, errKicked)
	return nil
}

// isShared reports whether others than p come from an address. A local one may be a tunnel
// for them all.
func (b *Board) isShared(address netip.Addr, p *player) bool {
	for c := range b.clients {
		if c.player != p && c.address == address {
			return true
		}
	}
	return b.config.IsLocal(address)
}
