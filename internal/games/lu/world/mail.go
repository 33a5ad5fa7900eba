package world

import (
	"errors"
	"fmt"
	"math"

	"github.com/retrowire/retrowire/internal/games/lu/company"
	"github.com/retrowire/retrowire/protocol/lu"
)

// The postage where the game's database gives none.
const (
	usualMailFee      = 25
	usualMailFeeShare = 0.1
)

// missionLetter is the value of [cdclient.MissionEmail.Type] for a letter.
const missionLetter = 1

// SendMail posts a player's letter. The postage, the attachment and the letter are one entry of
// the journal, so the items are never in both places, nor in neither.
func (p *Player) SendMail(m *lu.MailCreateRequest) {
	p.whileHere(func() {
		recipient, result := p.world.company.Address(p.ID, m.RecipientName)
		if result == lu.MailSendResultSent {
			result = sendResult(p.transact(func() error { return p.postLetter(recipient, m) }))
		}
		if result != lu.MailSendResultSent {
			p.refuse(&lu.MailCreateResponse{Result: result})
		}
	})
}

func sendResult(err error) lu.MailSendResult {
	switch {
	case err == nil:
		return lu.MailSendResultSent
	case errors.Is(err, errTooFewCoins):
		return lu.MailSendResultTooFewCoins
	case errors.Is(err, errTooFewItems):
		return lu.MailSendResultNoSuchItem
	case errors.Is(err, errBound):
		return lu.MailSendResultCannotBeMailed
	}
	return lu.MailSendResultError
}

func (p *Player) postLetter(recipient lu.ObjectID, m *lu.MailCreateRequest) error {
	letter := company.Letter{Recipient: recipient, Sender: p.ID, SenderName: p.Name, Title: m.Title, Body: m.Body}
	rule := p.world.files.WorldConfig()
	if rule.MailFee <= 0 {
		rule.MailFee, rule.MailFeeShare = usualMailFee, usualMailFeeShare
	}
	postage := int64(rule.MailFee)
	if m.AttachmentID != 0 && m.AttachmentCount > 0 {
		taken, err := p.takeItem(m.AttachmentID, int32(m.AttachmentCount), lu.LootSourceMail)
		if err != nil {
			return err
		}
		if taken.Bound {
			return errBound
		}
		letter.Attachment = company.Attachment{LOT: taken.LOT, Count: taken.Count, Parts: taken.Parts}
		postage += min(scaled(int64(p.world.kindOf(taken.LOT).BaseValue), rule.MailFeeShare), math.MaxInt32)
	}
	if err := p.pay(postage, coinSource{kind: lu.LootSourceMail}); err != nil {
		return err
	}
	p.deliver(letter)
	p.send(&lu.MailCreateResponse{Result: lu.MailSendResultSent})
	return nil
}

// deliver stores a new letter within a transaction. Its recipient sees it once it is on the disk.
func (p *Player) deliver(letter company.Letter) {
	in := p.instance
	letter.ID, letter.Sent = in.journal.NewID(), in.timers.Now()
	in.transaction.letters = append(in.transaction.letters, letter)
	in.transaction.onceStored = append(in.transaction.onceStored, func() { p.world.company.Put(letter) })
}

// mailRewards sends the letters that follow a mission, within a transaction. Their words are keys
// that the client looks up in its own language.
func (p *Player) mailRewards(mission int32) {
	for _, email := range p.world.files.MissionEmails(mission) {
		if email.Type != missionLetter {
			continue
		}
		key := func(part string) string { return fmt.Sprintf("%%[MissionEmail_%d_%s]", email.ID, part) }
		letter := company.Letter{Recipient: p.ID, SenderName: key("senderName"), Title: key("subjectText"), Body: key("bodyText")}
		if email.Attachment > 0 {
			letter.Attachment = company.Attachment{LOT: email.Attachment, Count: 1}
		}
		p.deliver(letter)
	}
}

func (p *Player) takeAttachment(m *lu.MailContentCollectRequest) error {
	refuse := func(result lu.MailCollectResult) {
		p.refuse(&lu.MailContentCollectResponse{Result: result, MailID: m.MailID})
	}
	letter, found := p.world.company.Letter(p.ID, m.MailID)
	switch {
	case !found:
		refuse(lu.MailCollectResultNoSuchLetter)
	case letter.Attachment.Count == 0:
		refuse(lu.MailCollectResultNoAttachment)
	default:
		err := p.transact(func() error { return p.emptyLetter(letter) })
		if errors.Is(err, errBagFull) {
			refuse(lu.MailCollectResultNoRoom)
		} else if err != nil {
			refuse(lu.MailCollectResultError)
		}
	}
	return nil
}

func (p *Player) emptyLetter(letter company.Letter) error {
	in, held := p.instance, letter.Attachment
	letter.Attachment = company.Attachment{}
	in.transaction.letters = append(in.transaction.letters, letter)
	in.afterwards(func() { p.world.company.Put(letter) })
	if err := p.addItem(Item{LOT: held.LOT, Count: held.Count, Parts: held.Parts}, lu.LootSourceMail); err != nil {
		return err
	}
	p.send(&lu.MailContentCollectResponse{Result: lu.MailCollectResultCollected, MailID: letter.ID})
	return nil
}
