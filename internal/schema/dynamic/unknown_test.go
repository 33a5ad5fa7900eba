package dynamic_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
)

func headersCodec(t *testing.T) *dynamic.Codec {
	p, err := schema.Parse(schema.NewSource("h.wire", `
protocol h { transport udp; port 9; endian big; framing datagram }
group Packet {
	sequence: u8
	tag id:   u8
}
group Extended = Packet(0xbf) {
	tag command: u8
	channel:     u16
}
message Ping = Extended(1) {}`))
	if err != nil {
		t.Fatal(err)
	}
	return &dynamic.Codec{Protocol: p}
}

func TestAnUnknownMessageKeepsItsHeaders(t *testing.T) {
	codec := headersCodec(t)
	for _, test := range []struct{ data, fields, id, body string }{
		{"074641", `{"sequence":7,"id":70,"data":"074641"}`, "Packet(0x46)", "A"},
		{"07bf46000241", `{"sequence":7,"id":191,"command":70,"channel":2,"data":"07bf46000241"}`, "Extended(0x46)", "A"},
		{"07bf4641", `{"sequence":7,"id":191,"command":70,"data":"07bf4641"}`, "Extended(0x46)", "A"},
	} {
		data, _ := hex.DecodeString(test.data)
		m := codec.Decode(data, client)
		if line := string(m.AppendJSON(nil, dynamic.Options{})); m.Err != nil || !strings.Contains(line, test.fields) {
			t.Errorf("%s is %s, want %s", test.data, line, test.fields)
		}
		if id, body := m.Root.Unknown.ID.String(), string(m.Root.Body()); id != test.id || body != test.body {
			t.Errorf("%s is %s with the body %q", test.data, id, body)
		}
	}
}

func TestAnUnknownMessageIsEditedInItsData(t *testing.T) {
	codec := headersCodec(t)
	line := string(codec.Decode([]byte{7, 0x46, 0x41}, client).AppendJSON(nil, dynamic.Options{}))
	for _, test := range []struct{ old, new, want string }{
		{`"074641"`, `"074642"`, "074642"},
		{`"074641"`, `"074742"`, "074742"},
		{`"sequence":7,"id":70,`, ``, "074641"},
		{`"id":70`, `"id":71`, "id: data holds the header too"},
		{`"sequence":7`, `"sequence":8`, "sequence: data holds the header too"},
	} {
		edited, err := dynamic.ParseLine([]byte(strings.Replace(line, test.old, test.new, 1)))
		if err != nil {
			t.Fatal(err)
		}
		data, err := codec.Encode(edited)
		got := hex.EncodeToString(data)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("with %s it encodes as %s, want %s", test.new, got, test.want)
		}
	}
}

func TestBytesHaveATextColumn(t *testing.T) {
	m := headersCodec(t).Decode([]byte("\x07\x46Hello, \x1b[1mworld!"), client)
	want := `
  0  sequence  7
  1  id        70 (0x46)
  0  data      07 46 48 65 6c 6c 6f 2c 20 1b 5b 31 6d 77 6f 72  |.FHello, .[1mwor|
               6c 64 21                                         |ld!|
`
	if got := string(m.AppendText(nil, dynamic.Options{})); !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant%s", got, want)
	}
}
