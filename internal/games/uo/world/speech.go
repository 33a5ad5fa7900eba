package world

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

const (
	maxSpeech       = 128 // characters
	defaultLanguage = "ENU"
	systemName      = "System"
	systemHue       = 0x3b2
)

// earshots has the kinds of speech that a player may use. Any other is passed on
// as plain speech, so that nobody can pose as the system.
var earshots = map[uo.SpeechType]int{
	uo.SpeechTypeSay:     15,
	uo.SpeechTypeEmote:   15,
	uo.SpeechTypeWhisper: 1,
	uo.SpeechTypeYell:    18,
}

type speech struct {
	kind     uo.SpeechType
	hue      uint16
	language string
	text     string
	keywords []uint16
}

// cleanText makes a player's line safe to pass on.
func cleanText(text string) (string, error) {
	text = strings.TrimSpace(strings.Map(blankControl, strings.ToValidUTF8(text, "\ufffd")))
	if utf8.RuneCountInString(text) > maxSpeech {
		return "", refusal(fmt.Sprintf("A line has at most %d characters.", maxSpeech))
	}
	return text, nil
}

func blankControl(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

func (p *Player) checkMute() error {
	if mute := p.client.Account().Mute; mute != nil {
		return refusal(fmt.Sprintf("You are muted %v.", mute))
	}
	return nil
}

func (p *Player) speak(s speech) (err error) {
	s.kind &^= uo.SpeechTypeKeywords
	s.text, err = cleanText(s.text)
	switch {
	case err != nil || s.text == "" || p.runCommand(s.text):
		return err
	case s.kind == uo.SpeechTypeGuild || s.kind == uo.SpeechTypeAlliance:
		return refusal("This shard has no guilds, so nobody heard that. A party has a chat of its own.")
	}
	muted := p.checkMute()
	if muted == nil {
		p.sayAloud(s)
	}
	if p.dead() {
		return muted
	}
	return cmp.Or(p.addressTownsfolk(s), muted) // A muted player can still shop and bank.
}

func (p *Player) sayAloud(s speech) {
	if earshots[s.kind] == 0 {
		s.kind = uo.SpeechTypeSay
	}
	if s.hue > lastHue {
		s.hue = systemHue
	}
	words, wailing := p.utterance(s), p.utterance(s)
	if p.dead() {
		wailing.Text = p.world.wail(s.text)
	}
	var spoken, wailed broadcast
	for listener := range p.world.playersNear(p.Place, earshots[s.kind]) {
		if p.dead() && !listener.dead() {
			listener.sendAbout(p.mobile, wailed.packet(listener, wailing))
		} else {
			listener.sendAbout(p.mobile, spoken.packet(listener, words))
		}
	}
}

// wail returns what the living hear of a ghost's words.
func (w *World) wail(text string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' {
			return r
		}
		return rune("oO"[w.between(0, 1)])
	}, text)
}

// A keyword is a request to the townsfolk. A client that has its speech file sends the
// id, in any language. For one that has not, the English words count too.
type keyword struct {
	id    uint16
	words string
}

var (
	keywordWithdraw   = keyword{0x00, "withdraw"}
	keywordBalance    = keyword{0x01, "balance"}
	keywordBank       = keyword{0x02, "bank"}
	keywordGuards     = keyword{0x07, "guards"}
	keywordVendorBuy  = keyword{0x3c, "vendor buy"}
	keywordVendorSell = keyword{0x14d, "vendor sell"}
	keywordBuy        = keyword{0x171, "buy"}
	keywordSell       = keyword{0x177, "sell"}
)

// words returns the speech's words in lower case. A number keeps its sign and its commas.
func (s speech) words() []string {
	words := strings.Fields(strings.ToLower(s.text))
	for i, word := range words {
		words[i] = strings.TrimRightFunc(word, unicode.IsPunct)
	}
	return words
}

func (s speech) has(k keyword) bool {
	return slices.Contains(s.keywords, k.id) || strings.Contains(" "+strings.Join(s.words(), " ")+" ", " "+k.words+" ")
}

// addressTownsfolk answers every keyword in a line, since players keep one macro for "vendor buy bank guards".
func (p *Player) addressTownsfolk(s speech) error {
	if s.has(keywordGuards) {
		p.callGuards()
	}
	return cmp.Or(p.addressVendor(s), p.addressBanker(s))
}

func (m *mobile) utterance(s speech) *uo.UnicodeMessage {
	message := uo.NewUnicodeMessage()
	message.Serial, message.Body, message.Name = m.serial, m.body, m.name
	message.Type, message.Hue, message.Text = s.kind, s.hue, s.text
	message.Language = cmp.Or(s.language, defaultLanguage)
	return message
}

// sayTo has a townsperson speak to one player, in step with the packets about items.
func (m *mobile) sayTo(p *Player, format string, args ...any) {
	p.confirm(m.utterance(speech{kind: uo.SpeechTypeSay, hue: systemHue, text: fmt.Sprintf(format, args...)}))
}

func (p *Player) tell(format string, args ...any) {
	p.send(SystemMessage(fmt.Sprintf(format, args...)))
}

// SystemMessage returns a line that the client shows in the corner of its screen.
func SystemMessage(text string) wire.Message {
	m := uo.NewUnicodeMessage()
	m.Serial, m.Body, m.Name = 0xffff_ffff, 0xffff, systemName
	m.Type, m.Hue, m.Language, m.Text = uo.SpeechTypeSystem, systemHue, defaultLanguage, text
	return m
}

func (w *World) announce(text string) {
	var b broadcast
	m := SystemMessage(text)
	for _, p := range w.players {
		p.socket.Send(b.packet(p, m))
	}
}
