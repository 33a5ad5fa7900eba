package lu_test

import (
	"fmt"
	"log"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func Example() {
	coins := lu.NewSetCurrency()
	coins.Subject, coins.Currency, coins.SourceType = 0x1000000000000007, 1000, lu.LootSourceMail
	data, err := coins.Append(nil, wire.Context{From: wire.Server})
	if err != nil {
		log.Fatal(err)
	}

	m, err := lu.Decode(data, wire.Context{From: wire.Server})
	if m, ok := m.(*lu.SetCurrency); ok {
		fmt.Println(m.Currency, m.SourceType, m.SourceLOT, err)
	}
	_, err = lu.Decode(data[:30], wire.Context{From: wire.Server})
	fmt.Println(err)
	// Output:
	// 1000 mail -1 <nil>
	// position.x at offset 26, bit 1: cut short: needs 32 bits, has 31
}

func ExampleLDFText_Entries() {
	entries, err := lu.LDFText{Text: "playerName=0:Ann\ntime=3:12.5"}.Entries()
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range entries {
		fmt.Println(entry.Key, entry.Type, entry.Value())
	}
	// Output:
	// playerName text Ann
	// time float32 12.5
}
