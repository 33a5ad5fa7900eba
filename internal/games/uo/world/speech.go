package world

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

const (
	longestSpeech   = 128 // characters
	defaultLanguage = "ENU"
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
}

func (p *Player) speak(s speech) {
	s.text = strings.TrimSpace(strings.Map(blankControl, strings.ToValidUTF8(s.text, "\ufffd")))
	if s.text == "" || utf8.RuneCountInString(s.text) > longestSpeech {
		return
	}
	if line, ok := strings.CutPrefix(s.text, commandPrefix); !ok || !p.command(line) {
		p.say(s)
	}
}

func blankControl(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

func (p *Player) say(s speech) {
	p.world.mu.Lock()
	defer p.world.mu.Unlock()
	if mute := p.client.Account().Mute; mute != nil {
		p.tell("You are muted %v.", mute)
		return
	}
	if s.kind &^= uo.SpeechTypeKeywords; earshots[s.kind] == 0 {
		s.kind = uo.SpeechTypeSay
	}
	if s.hue > lastHue {
		s.hue = systemHue
	}
	packet := p.world.share(p.utterance(s))
	for listener := range p.grid().within(earshots[s.kind], p.character.Point) {
		listener.client.Send(packet)
	}
}

func (p *Player) utterance(s speech) wire.Message {
	m := uo.NewUnicodeMessage()
	m.Serial, m.Body, m.Name = p.character.Serial, p.character.Look.body(), p.character.Name
	m.Type, m.Hue, m.Language, m.Text = s.kind, s.hue, s.language, s.text
	return m
}

func (p *Player) tell(format string, args ...any) {
	p.send(systemMessage(fmt.Sprintf(format, args...)))
}

func systemMessage(text string) wire.Message {
	m := uo.NewUnicodeMessage()
	m.Serial, m.Body, m.Name = 0xffff_ffff, 0xffff, systemName
	m.Type, m.Hue, m.Language, m.Text = uo.SpeechTypeSystem, systemHue, defaultLanguage, text
	return m
}

// Announce shows every player a line from the system.
func (w *World) Announce(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.announce(text)
}

func (w *World) announce(text string) {
	packet := w.share(systemMessage(text))
	for _, p := range w.players {
		p.client.Send(packet)
	}
}
