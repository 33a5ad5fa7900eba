package server

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/internal/games/lu/world"
	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/protocol/lu"
)

// Check implements [host.Checker]. An operator may send its report to others, so that names
// things by number, and holds none of the game's text but the names of files.
func (s *Server) Check(_ context.Context, out io.Writer) error {
	config, err := s.loadFiles()
	if err != nil {
		return err
	}
	r := checkReport{out, s.files}
	if s.files == nil {
		r.line("No --lu-files: the zones hold only what admins place.")
		return nil
	}
	r.database()
	config.Sched.Log = slog.New(slog.DiscardHandler) // The report says all that the log would.
	var unopened, missions, finishable int
	zones := world.New(config).Check()
	for _, zone := range zones {
		r.zone(&zone)
		missions, finishable = missions+zone.Missions, finishable+zone.Finishable
		if zone.Err != nil {
			unopened++
		}
	}
	r.line("In all: %s, of which %d would open empty; %d of their %s can be finished.",
		plural.Of(len(zones), "zone"), unopened, finishable, plural.Of(missions, "mission"))
	return nil
}

type checkReport struct {
	out   io.Writer
	files *cdclient.Database
}

func (r checkReport) line(format string, args ...any) { fmt.Fprintf(r.out, format+"\n", args...) }

func (r checkReport) database() {
	r.line("Database: %s or achievements, %s.",
		plural.Of(len(r.files.Missions()), "mission"), plural.Of(len(r.files.Behaviors()), "skill behaviour"))
	if unknown := skill.NewTrees(r.files).UnknownTemplates(); len(unknown) > 0 {
		r.line("  unknown behaviours: %s", counted(unknown, func(template int32) string { return fmt.Sprint("template ", template) }))
	}
	if lists, err := r.files.LoadNames(); err != nil {
		r.line("Names: %v", err)
	} else {
		r.line("Names: %d first, %d middle and %d last.", notBlank(lists[0]), notBlank(lists[1]), notBlank(lists[2]))
	}
}

func notBlank(lines []string) (count int) {
	for _, line := range lines {
		if line != "" {
			count++
		}
	}
	return count
}

func (r checkReport) zone(z *world.ZoneReport) {
	if z.Err != nil {
		r.line("Zone %d would open empty: %s", z.Map, printable(z.Err.Error()))
		return
	}
	r.line("Zone %d: %d of %s can be finished.", z.Map, z.Finishable, plural.Of(z.Missions, "mission"))
	r.line("  checksum: %s", describeChecksum(z.Level.Checksum, z.KnownChecksum))
	r.line("  read: %s, %s, %s, %s; %s left over",
		plural.Of(z.Spawners, "spawner"), plural.Of(z.Fixtures, "fixed object"), plural.Of(len(z.Level.Paths), "path"),
		plural.Of(len(z.Level.Triggers), "trigger"), plural.Of(z.Level.LeftOver, "byte"))
	if !z.Level.HasSpawn {
		r.line("  the files give no spawn point")
	}
	r.unread(z.Level)
	r.byLOT("left out", z.LeftOut, r.whyLeftOut)
	r.byLOT("unknown scripts", z.UnknownScripts, r.scriptOf)
	r.byLOT("volumes of unknown shape", z.ShapelessVolumes, func(lu.LOT) string { return "" })
	if z.UnknownCommands > 0 {
		r.line("  unknown trigger commands: %d", z.UnknownCommands)
	}
}

func describeChecksum(found, known uint32) string {
	switch {
	case found == 0:
		return "cannot be computed"
	case known == 0:
		return fmt.Sprintf("%08X; none is known to compare it with", found)
	case found != known:
		return fmt.Sprintf("%08X, but client 1.10.64 has %08X", found, known)
	}
	return fmt.Sprintf("%08X, as in client 1.10.64", found)
}

func (r checkReport) unread(zone *level.Zone) {
	if u := zone.Unread; u != (level.Unread{}) {
		r.line("  not read: %s, %s, %s, %s, %s",
			plural.Of(u.Scenes, "scene"), plural.Of(u.Objects, "object"), plural.Of(u.Paths, "path"),
			plural.Of(u.TriggerFiles, "trigger file"), plural.Of(u.Triggers, "trigger"))
	}
	for _, problem := range zone.Problems {
		// A file's name comes from another file, so it may hold what a terminal would act on.
		r.line("    %s", printable(problem.Error()))
	}
}

func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsPrint(c) {
			return unicode.ReplacementChar
		}
		return c
	}, text)
}

func (r checkReport) byLOT(title string, counts map[lu.LOT]int, detail func(lu.LOT) string) {
	if len(counts) > 0 {
		r.line("  %s: %s", title, counted(counts, func(lot lu.LOT) string { return fmt.Sprint("LOT ", lot, detail(lot)) }))
	}
}

func (r checkReport) whyLeftOut(lot lu.LOT) string {
	if unknown := r.files.UnknownComponents(lot); unknown != nil {
		return fmt.Sprint(" with the components ", unknown)
	}
	return " not in the database"
}

// scriptOf says nothing of an object whose script is named in its level's file.
func (r checkReport) scriptOf(lot lu.LOT) string {
	if script, found := r.files.Script(lot); found && script.ID > 0 {
		return fmt.Sprint(" with script ", script.ID)
	}
	return ""
}

// counted lists the keys in order, each after its count.
func counted[Key cmp.Ordered](counts map[Key]int, name func(Key) string) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d of %s", counts[key], name(key)))
	}
	return strings.Join(parts, "; ")
}
