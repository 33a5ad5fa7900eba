package capture

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
)

// readLines reads what decode and scrub have printed as JSON.
func readLines(r *bufio.Reader, o Options, h *traffic.Handler) error {
	lines := traffic.LineParser{Protocol: func(name string) (*traffic.Protocol, error) {
		if p := o.protocol(name); p != nil {
			return p, nil
		} else if name == traffic.PayloadsName {
			o.Protocols = append(o.Protocols[:len(o.Protocols):len(o.Protocols)], traffic.Payloads())
			return o.protocol(name), nil
		} else if o.Chosen {
			return nil, errOtherProtocol
		}
		return nil, fmt.Errorf("there is no game %q; give its file with --schema", name)
	}}
	chosen, read, others := o.names(), 0, 0
	err := dynamic.EachLine(r, func(number int, text []byte) error {
		switch m, err := lines.Parse(text); {
		case bytes.HasPrefix(text, []byte("```")): // The lines were pasted from a bug report.
		case errors.Is(err, errOtherProtocol):
			others++
		case err != nil:
			h.Lost("line %d: %v", number, err)
		default:
			read++
			h.Deliver(&m)
		}
		return nil
	})
	if others > 0 && read == 0 && err == nil {
		return fmt.Errorf("none of its lines is of %s", chosen)
	} else if others > 0 {
		h.Note("passed over %s of other protocols", plural.Of(others, "line"))
	}
	return err
}

var errOtherProtocol = errors.New("it is not of the chosen protocol")
