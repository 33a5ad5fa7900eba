package company

import (
	"slices"
	"time"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Limits on a mailbox. Letters from the game itself pass the first two, since they hold rewards.
const (
	MaxLetters        = 200
	MaxLettersFromOne = 20 // so that nobody can fill another's mailbox
	// ListedLetters is how many the client is shown. Older ones show once newer ones are deleted.
	ListedLetters = 20
)

// A Letter is in its recipient's mailbox until they delete it. It never expires.
type Letter struct {
	ID, Recipient lu.ObjectID
	Sender        lu.ObjectID // 0 for the game itself
	SenderName    string
	Title, Body   string
	Sent          time.Time
	Read          bool
	Attachment    Attachment
}

// An Attachment is a stack of items in a letter. With a Count of 0 there is none.
type Attachment struct {
	LOT   lu.LOT
	Count int32
	Parts string // of a rocket
}

func (p *person) findLetter(id lu.ObjectID) int {
	return slices.IndexFunc(p.letters, func(l Letter) bool { return l.ID == id })
}

func (p *person) putLetter(letter Letter) {
	if i := p.findLetter(letter.ID); i >= 0 {
		p.letters[i] = letter
		return
	}
	p.letters = append(p.letters, letter)
}

func (p *person) countLetters(counts func(Letter) bool) (n int) {
	for _, letter := range p.letters {
		if counts(letter) {
			n++
		}
	}
	return n
}

func (p *person) tellUnread() {
	p.send(&lu.MailUnreadCountResponse{Unread: uint32(p.countLetters(func(l Letter) bool { return !l.Read }))})
}

// Address returns the character to which a player's letter for that name would go, or the
// reason why it cannot be sent. The zone's rules then take the postage and the attachment, and
// store the letter in the same entry of the journal.
func (m *Manager) Address(id lu.ObjectID, name string) (recipient lu.ObjectID, result lu.MailSendResult) {
	result = lu.MailSendResultError
	m.as(id, func(p *person) {
		switch to := m.named(name); {
		case to == nil:
			result = lu.MailSendResultNoSuchCharacter
		case to == p:
			result = lu.MailSendResultToSelf
		case to.tiedTo(Ignore, p):
			result = lu.MailSendResultRecipientIgnored
		case len(to.letters) >= MaxLetters || to.countLetters(func(l Letter) bool { return l.Sender == id }) >= MaxLettersFromOne:
			p.sendNow(notice("The mailbox of " + to.Name + " has no room for another letter from you."))
		default:
			recipient, result = to.ID, lu.MailSendResultSent
		}
	})
	return recipient, result
}

// Letter returns one of a player's letters.
func (m *Manager) Letter(id, letterID lu.ObjectID) (letter Letter, found bool) {
	m.as(id, func(p *person) {
		if i := p.findLetter(letterID); i >= 0 {
			letter, found = p.letters[i], true
		}
	})
	return letter, found
}

// Put notes a new or changed letter that a zone's rules have given to the journal. A new one is
// announced to its recipient.
func (m *Manager) Put(letter Letter) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p := m.people[letter.Recipient]; p != nil {
		isNew := p.findLetter(letter.ID) < 0
		p.putLetter(letter)
		if isNew {
			p.tellUnread()
		}
	}
}

// CountUnread tells a player how many letters they have not opened.
func (m *Manager) CountUnread(id lu.ObjectID) { m.as(id, (*person).tellUnread) }

// ListLetters sends a player their newest letters.
func (m *Manager) ListLetters(id lu.ObjectID) {
	m.as(id, func(p *person) {
		list := new(lu.MailListResponse)
		for _, letter := range slices.Backward(p.letters[max(len(p.letters)-ListedLetters, 0):]) {
			list.Letters = append(list.Letters, letter.shown())
		}
		p.send(list)
	})
}

func (l Letter) shown() lu.Letter {
	shown := lu.Letter{
		ID: l.ID, Title: cut(l.Title, 49), Body: cut(l.Body, 399), SenderName: cut(l.SenderName, 31), AttachmentLOT: lu.NoLOT,
		Sent: uint64(l.Sent.Unix()), Expires: uint64(l.Sent.Unix()), IsRead: l.Read,
	}
	if l.Attachment.Count > 0 {
		shown.AttachmentLOT, shown.AttachmentCount = l.Attachment.LOT, uint16(l.Attachment.Count)
	}
	return shown
}

// cut shortens a text to the UTF-16 units that its field holds. A character's name can be longer
// than that, and one such letter would keep the whole list from being sent.
func cut(text string, units int) string { return wire.UTF16LE.Prefix(text, units) }

// MarkRead notes that a player has opened a letter.
func (m *Manager) MarkRead(id, letterID lu.ObjectID) {
	m.as(id, func(p *person) {
		refusal := &lu.MailMarkAsReadResponse{Result: lu.MailReadResultError, MailID: letterID}
		i := p.findLetter(letterID)
		if i < 0 {
			p.send(refusal)
			return
		}
		opened := p.letters[i]
		opened.Read = true
		if p.letters[i].Read || m.commit(Change{Letters: []Letter{opened}}, refusal, p) {
			p.send(&lu.MailMarkAsReadResponse{Result: lu.MailReadResultMarked, MailID: letterID})
		}
	})
}

// DeleteLetter throws a letter away, unless something is still attached to it.
func (m *Manager) DeleteLetter(id, letterID lu.ObjectID) {
	m.as(id, func(p *person) {
		answer := func(result lu.MailDeleteResult) *lu.MailDeleteResponse {
			return &lu.MailDeleteResponse{Result: result, MailID: letterID}
		}
		switch i := p.findLetter(letterID); {
		case i < 0:
			p.send(answer(lu.MailDeleteResultNoSuchLetter))
		case p.letters[i].Attachment.Count > 0:
			p.send(answer(lu.MailDeleteResultHasAttachment))
		case m.commit(Change{DeletedLetters: []lu.ObjectID{letterID}}, answer(lu.MailDeleteResultError), p):
			p.letters = slices.Delete(p.letters, i, i+1)
			p.send(answer(lu.MailDeleteResultDeleted))
		}
	})
}
