package uo

import (
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// Speech is something that the player has heard.
type Speech struct {
	Speaker    uo.Serial // 0xffffffff for the system
	Name, Text string
	Type       uo.SpeechType
	Hue        uint16
}

// How the client's own words are marked.
const (
	speechHue      = 0x02b2
	speechFont     = 3
	speechLanguage = "ENU"
)

// Say speaks aloud. Servers drop text of more than 128 characters.
func (c *Client) Say(text string) error { return c.Speak(uo.SpeechTypeSay, text) }

// Speak is [Client.Say] for any type of speech, such as a whisper or an emote.
func (c *Client) Speak(how uo.SpeechType, text string) error {
	return c.sendInWorld(&uo.UnicodeSpeech{Type: how, Hue: speechHue, Font: speechFont, Language: speechLanguage, Text: text})
}

func speechIn(m wire.Message) (Speech, bool) {
	switch m := m.(type) {
	case *uo.UnicodeMessage:
		return Speech{Speaker: m.Serial, Name: m.Name, Text: m.Text, Type: m.Type, Hue: m.Hue}, true
	case *uo.ASCIIMessage:
		return Speech{Speaker: m.Serial, Name: m.Name, Text: m.Text, Type: m.Type, Hue: m.Hue}, true
	}
	return Speech{}, false
}
