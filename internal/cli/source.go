package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/capture"
	"github.com/retrowire/retrowire/wire"
)

// sourceFlags say how to read a capture or a log.
type sourceFlags struct {
	protocol, schemaPath, version *string
	ports                         *[]uint
	files                         gameFiles

	options capture.Options // once the protocols are loaded
}

func addSourceFlags(cmd *cobra.Command) *sourceFlags {
	s := &sourceFlags{protocol: addProtocolFlag(cmd), schemaPath: addSchemaFlag(cmd)}
	s.ports = cmd.Flags().UintSlice("port", nil, "read only connections to this server `port`; may be repeated")
	cmd.Flags().Lookup("port").DefValue = ""
	s.version = cmd.Flags().String("client-version", "",
		"the client's `version`, where layouts depend on it (default: what it says, or else the newest)")
	s.files = addGameFilesFlags(cmd)
	return s
}

// protocols returns the one that is named, or else every game's.
func (s *sourceFlags) protocols() ([]*traffic.Protocol, error) {
	if s.options.Protocols != nil {
		return s.options.Protocols, nil
	}
	o := capture.Options{Chosen: *s.protocol != "" || *s.schemaPath != "", Protocols: make([]*traffic.Protocol, 1)}
	for _, port := range *s.ports {
		if port == 0 || port > math.MaxUint16 {
			return nil, usageErrorf("--port is from 1 to %d, not %d", math.MaxUint16, port)
		}
		o.Ports = append(o.Ports, uint16(port))
	}
	var version wire.Version
	var err error
	if *s.version != "" {
		version, err = wire.ParseVersion(*s.version)
		if err != nil {
			return nil, usageErrorf("--client-version: %v", err)
		}
	}
	if o.Chosen {
		o.Protocols[0], err = openProtocol(*s.protocol, *s.schemaPath)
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
	s.options = o
	return o.Protocols, nil
}

// read gives h the messages of an input, once the protocols are loaded.
func (s *sourceFlags) read(in *input, h *traffic.Handler) error {
	in.showProgress()
	return in.blame(capture.Read(in, s.options, h))
}
