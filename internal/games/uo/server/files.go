package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/world"
)

// loadConfig reads the operator's files. It reports the faults of all the settings at once.
func (o *Options) loadConfig() (world.Config, error) {
	config := world.Config{
		Name:     norm.NFC.String(o.ShardName), // Latin-1 has no accent by itself.
		GainRate: o.GainRate, Atlas: terrain.Level(), Content: content.Default(),
	}
	var faults []error
	note := func(flag string, err error) {
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", flag, err))
		}
	}
	note("--uo-shard-name", CheckText(config.Name))

	var err error
	if o.Files != "" {
		config.Atlas, err = terrain.Load(o.Files, o.MapSizes...)
		note("--uo-files", err)
	} else if len(o.MapSizes) > 0 {
		note("--uo-map-size", errors.New("it gives the sizes of map files, so it needs --uo-files"))
	}
	if o.Content != "" {
		config.Content, err = content.Load(o.Content)
		if err == nil {
			err = world.CheckContent(config.Content)
		}
		note("--uo-content", err)
	}
	return config, errors.Join(faults...)
}

// Check implements [host.Checker].
func (s *Server) Check(_ context.Context, report io.Writer) error {
	config, err := s.options.loadConfig()
	if err != nil {
		return err
	}
	lines := slices.Concat(config.Atlas.Report(), config.Content.Report(config.Atlas))
	_, err = fmt.Fprintln(report, strings.Join(lines, "\n"))
	return err
}

// describeGround tells the operator where the terrain came from.
func (s *Server) describeGround() string {
	if s.options.Files == "" {
		return "The UO world is level ground. For walls and heights, give the game's folder as --uo-files."
	}
	var names []string
	for _, m := range s.config.Atlas {
		if m != nil {
			names = append(names, m.Name)
		}
	}
	return fmt.Sprintf("The UO world has %s, from %s.", strings.Join(names, ", "), s.options.Files)
}

// warnOfMissingFiles tells the operator of what was saved under files or tables that this start lacks.
func (s *Server) warnOfMissingFiles(saved *world.Records) {
	stranded := 0
	for _, c := range saved.Characters {
		if !s.config.Atlas.Contains(c.Place) || c.Stranded != nil && !s.config.Atlas.Contains(*c.Stranded) {
			stranded++
		}
	}
	if stranded > 0 {
		s.env.Log.Warn("some UO characters are on maps that are not loaded; they play in Britain meanwhile",
			"characters", stranded)
	}
	if kinds := saved.UnknownKinds(s.config.Content); len(kinds) > 0 {
		s.env.Log.Warn("some saved UO items or creatures are of kinds that --uo-content lacks; they are kept",
			"kinds", strings.Join(kinds, " "))
	}
}
