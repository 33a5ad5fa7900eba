package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/capture"
	"github.com/retrowire/retrowire/wire"
)

// sourceFlags say how to read a capture or a log.
type sourceFlags struct {
	protocol, version, state *string
	schemaPaths              *[]string
	ports                    portsFlag
	files                    gameFiles

	options capture.Options // once the protocols are loaded
}

func addSourceFlags(cmd *cobra.Command) *sourceFlags {
	s := &sourceFlags{protocol: addProtocolFlag(cmd), schemaPaths: addSchemaFlag(cmd)}
	cmd.Flags().Var(&s.ports, "port", "read only connections to this server `port`, or to those from N-M; may be repeated")
	s.version = cmd.Flags().String("client-version", "",
		"the client's `version`, where layouts depend on it (default: what it says, or else the newest)")
	s.state = cmd.Flags().String("state", "",
		"the `state` in which reading starts, for a schema that has states (default: the first, or in mid-stream the one that fits)")
	s.files = addGameFilesFlags(cmd)
	return s
}

// protocols returns those that are named, or else every game's.
func (s *sourceFlags) protocols() ([]*traffic.Protocol, error) {
	if s.options.Protocols != nil {
		return s.options.Protocols, nil
	}
	o := capture.Options{Chosen: *s.protocol != "" || len(*s.schemaPaths) > 0, Ports: s.ports}
	var version wire.Version
	var err error
	if *s.version != "" {
		version, err = wire.ParseVersion(*s.version)
		if err != nil {
			return nil, usageErrorf("--client-version: %v", err)
		}
	}
	if o.Chosen {
		o.Protocols, err = openProtocols(*s.protocol, *s.schemaPaths)
	} else {
		o.Protocols, err = games.Protocols()
	}
	if err != nil {
		return nil, err
	}
	for _, p := range o.Protocols {
		if err := s.files.give(p); err != nil {
			return nil, err
		}
		if o.Chosen || len(p.Schema().Features) > 0 {
			p.Version = version
		}
	}
	if err := startIn(*s.state, o.Protocols); err != nil {
		return nil, err
	}
	s.options = o
	return o.Protocols, nil
}

// startIn gives a state to each protocol that has one of that name.
func startIn(name string, protocols []*traffic.Protocol) error {
	if name == "" {
		return nil
	}
	var failures []error
	for _, p := range protocols {
		state, err := p.Schema().ParseState(name)
		if err != nil {
			failures = append(failures, err)
		}
		p.State = state
	}
	if len(failures) == len(protocols) {
		return usageErrorf("--state: %v", failures[0])
	}
	return nil
}

// read gives h the messages of an input, once the protocols are loaded.
func (s *sourceFlags) read(in *input, h *traffic.Handler) error {
	in.showProgress()
	return in.blame(capture.Read(in, s.options, h))
}

// A portsFlag takes ports and ranges of them, with commas between.
type portsFlag []uint16

func (*portsFlag) String() string { return "" }
func (*portsFlag) Type() string   { return "port" }

func (f *portsFlag) Set(list string) error {
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(strings.Replace(item, "..", "-", 1), "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(strings.TrimSpace(from), 10, 16)
		last, lastErr := strconv.ParseUint(strings.TrimSpace(to), 10, 16)
		if firstErr != nil || lastErr != nil || first == 0 || first > last {
			return fmt.Errorf("a port is from 1 to %d, and a range is written as in 7000-7010", math.MaxUint16)
		}
		for port := first; port <= last; port++ {
			*f = append(*f, uint16(port))
		}
	}
	return nil
}
