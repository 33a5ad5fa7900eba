package capture

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/plural"
)

// otherTraffic counts the packets that are no game's.
type otherTraffic struct {
	packets  map[service]int
	recorded string // a protocol that a recording names, and that is not at hand
}

func (o *otherTraffic) count(f *flow) {
	if o.packets == nil {
		o.packets = map[service]int{}
	}
	o.packets[f.server(f.likelyClient())] += f.packets
	f.packets, o.recorded = 0, cmp.Or(o.recorded, f.recorded)
}

// likelyClient returns the end that opened the flow. If that was not seen, a client is the end
// whose port is of a kind that servers have less often, and else the one that was first to send.
func (f *flow) likelyClient() int {
	if f.sawHandshake {
		return f.client
	}
	if portClass(f.ends[1-f.first].Port()) > portClass(f.ends[f.first].Port()) {
		return 1 - f.first
	}
	return f.first
}

// portClass is 0 for a port that only servers may bind, 2 for one of those that systems give to
// clients, and else 1.
func portClass(port uint16) int {
	const firstUnprivileged, firstEphemeral = 1024, 32768
	switch {
	case port < firstUnprivileged:
		return 0
	case port < firstEphemeral:
		return 1
	}
	return 2
}

func (s service) String() string {
	if s.udp {
		return fmt.Sprint("UDP ", s.port)
	}
	return fmt.Sprint("TCP ", s.port)
}

// busiest lists the ports with the most packets, and returns the first.
func (o *otherTraffic) busiest() (list string, first service, total int) {
	const shown = 8
	services := slices.SortedFunc(maps.Keys(o.packets), func(a, b service) int {
		return cmp.Or(cmp.Compare(o.packets[b], o.packets[a]), cmp.Compare(a.port, b.port),
			strings.Compare(a.String(), b.String()))
	})
	var parts []string
	for i, s := range services {
		total += o.packets[s]
		if i < shown {
			parts = append(parts, fmt.Sprintf("%v (%s)", s, plural.Of(o.packets[s], "packet")))
		}
	}
	if len(services) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(services)-shown))
	}
	return strings.Join(parts, ", "), services[0], total
}

// report tells of the other traffic, and of the frames with neither TCP nor UDP. If
// there was nothing else, that is an error.
func (t *table) report(others int) error {
	switch {
	case t.other.packets != nil:
	case t.connections > 0 && others > 0:
		t.caller.Note("passed over %s of other traffic, neither TCP nor UDP", plural.Of(others, "packet"))
		return nil
	case t.connections > 0:
		return nil
	case t.numbered > 0:
		return errors.New("its connections carry no data")
	default:
		return errors.New("it holds no TCP or UDP packets")
	}
	ports, first, total := t.other.busiest()
	switch {
	case t.connections > 0:
		t.caller.Note("passed over %s of other traffic: %s", plural.Of(total+others, "packet"), ports)
		return nil
	case t.other.recorded != "" && t.protocol(t.other.recorded) == nil && !t.Chosen:
		return fmt.Errorf("it is a recording of %q; give that protocol's file with --schema", t.other.recorded)
	case t.Chosen && len(t.Protocols) > 1:
		return fmt.Errorf("found no traffic of %s. The ports are %s. Give the server's with --port N", t.names(), ports)
	case t.Chosen:
		p := t.Protocols[0]
		return fmt.Errorf("found no traffic of %s, which goes over %s. The ports are %s. Give the server's with --port N",
			p.Name(), strings.ToUpper(p.Schema().Transport), ports)
	}
	return fmt.Errorf("found no game's traffic. The ports are %s. Give the server's, as in --port %d, to see the payloads, "+
		"and add --protocol GAME or --schema FILE to decode them", ports, first.port)
}
