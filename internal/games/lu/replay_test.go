package lu_test

import (
	"fmt"
	"testing"

	"github.com/retrowire/retrowire/internal/games"
	lugame "github.com/retrowire/retrowire/internal/games/lu"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
)

func TestACharactersXMLIsComparedByItsAttributes(t *testing.T) {
	protocol, err := games.Protocol(lugame.Game{})
	if err != nil {
		t.Fatal(err)
	}
	parser := traffic.LineParser{Protocol: func(string) (*traffic.Protocol, error) { return protocol, nil }}
	character := func(account, coins int, items string) *dynamic.Node {
		document := fmt.Sprintf(`<obj><char acct="%d" cc="%d"/><inv><items><in t="0">%s</in></items></inv></obj>`,
			account, coins, items)
		m, err := parser.Parse(fmt.Appendf(nil, `{"protocol":"lu","from":"server","message":"CreateCharacter","fields":
			{"data":{"compressed":false,"entries":[{"key":"xmlData","type":"byte_text","text":%q}]}}}`, document))
		if err != nil {
			t.Fatal(err)
		}
		return diff.Parts(&m)[0]
	}
	a := character(1, 10, `<i l="4069" id="100"/><i l="2508" id="101"/>`)
	b := character(2, 20, `<i l="4069" id="200"/><i l="2508" id="201"/>`)

	var c diff.Comparer
	if got := fmt.Sprintf("%s", c.Fields(a, b)); got != `[{data.entries[0].text.char[0].cc "10" "20" }]` {
		t.Errorf("they differ in %s", got)
	}
	var ids string
	c.EachChosen(a, b, func(a, b *dynamic.Node) { ids += fmt.Sprint(a.Chosen, " ", a.Value, " is ", b.Value, ". ") })
	if ids != "ObjectID 100 is 200. ObjectID 101 is 201. " {
		t.Error(ids)
	}
}
