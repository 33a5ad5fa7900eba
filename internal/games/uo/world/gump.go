package world

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/protocol/uo"
)

// A gumpKind is the type id of one of the shard's dialogs. A player has at most one of each open.
type gumpKind uint32

const (
	helpGump gumpKind = 0x7277_0001 + iota
	moongateGump
	revivalGump
	murderGump
)

// The buttons of a dialog. The client answers with the first if the dialog is just closed.
const (
	cancelButton = iota
	okButton
)

// The pictures and sizes of a dialog, in the client's own numbers and in pixels.
const (
	gumpBackground                  = 5054
	gumpButton, gumpButtonPressed   = 4005, 4007
	gumpRadio, gumpRadioChosen      = 210, 211
	gumpTextHue                     = 1152
	gumpMargin, gumpIndent, gumpRow = 20, 38, 24
	gumpLetterWidth                 = 7
)

// A gump lays a dialog out as rows, from the top down.
type gump struct {
	layout strings.Builder
	lines  []string
	width  int
}

func (g *gump) top() int { return gumpMargin + gumpRow*len(g.lines) }

func (g *gump) addRow(indent int, text string) {
	fmt.Fprintf(&g.layout, "{ text %d %d %d %d }", gumpMargin+indent, g.top(), gumpTextHue, len(g.lines))
	g.lines = append(g.lines, text)
	g.width = max(g.width, indent+gumpLetterWidth*len(text))
}

func (g *gump) text(lines ...string) {
	for _, line := range lines {
		g.addRow(0, line)
	}
}

func (g *gump) button(id int, label string) {
	fmt.Fprintf(&g.layout, "{ button %d %d %d %d 1 0 %d }", gumpMargin, g.top(), gumpButton, gumpButtonPressed, id)
	g.addRow(gumpIndent, label)
}

func (g *gump) radio(id int, label string) {
	fmt.Fprintf(&g.layout, "{ radio %d %d %d %d 0 %d }", gumpMargin, g.top(), gumpRadio, gumpRadioChosen, id)
	g.addRow(gumpIndent, label)
}

// showGump opens a dialog. Answer is not called if the player cancels it.
func (p *Player) showGump(kind gumpKind, g *gump, answer func(*uo.GumpResponse) error) {
	p.closeGump(kind)
	p.gumps[kind] = answer
	width, height := g.width+2*gumpMargin, g.top()+gumpMargin
	background := fmt.Sprintf("{ page 0 }{ resizepic 0 0 %d %d %d }", gumpBackground, width, height)
	p.send(&uo.Gump{
		Serial: p.serial, TypeID: uint32(kind), X: 100, Y: 60, Layout: background + g.layout.String(), Lines: g.lines,
	})
}

func (p *Player) closeGump(kind gumpKind) {
	if p.gumps[kind] != nil {
		delete(p.gumps, kind)
		p.send(&uo.CloseGump{TypeID: uint32(kind)})
	}
}

// answerGump takes one answer for each dialog that was shown. The paperdoll's virtue button comes this way too.
func (p *Player) answerGump(m *uo.GumpResponse) error {
	answer := p.gumps[gumpKind(m.TypeID)]
	delete(p.gumps, gumpKind(m.TypeID))
	switch {
	case m.Button == cancelButton:
		return nil
	case answer == nil:
		return errNotHere
	}
	return answer(m)
}
