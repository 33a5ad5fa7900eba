package level

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/filewire"
	"github.com/retrowire/retrowire/protocol/lu"
)

// The versions whose layouts are known.
const (
	oldestZone, newestZone   = 30, 41
	oldestLevel, newestLevel = 30, 48
	newestPath               = 18
)

// Limits on one zone, each far above what the game is known to have.
const (
	MaxScenes   = 1024
	MaxObjects  = 500_000
	MaxBytes    = 256 << 20 // of all its files together
	maxProblems = 100       // Further ones are only counted in Unread.
)

// Files are a client's files, by their paths within its folder res.
type Files interface {
	// ReadFile fails with fs.ErrNotExist if the client has no such file, and also fails
	// if the file has more than limit bytes.
	ReadFile(name string, limit int) ([]byte, error)
}

// A loader gathers one zone.
type loader struct {
	*Zone
	files  Files
	budget int // how many more bytes may be read
}

// Load reads the zone whose .luz file has that name. It fails only if that file cannot be
// read as far as its paths.
func Load(files Files, name string) (*Zone, error) {
	l := loader{Zone: &Zone{Triggers: make(map[TriggerID]*Trigger)}, files: files, budget: MaxBytes}
	name = strings.ReplaceAll(name, `\`, "/")
	head, err := l.readZone(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}

	slices.SortStableFunc(head.Scenes, func(a, b filewire.Scene) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Layer, b.Layer))
	})
	numbers := []uint32{math.MaxUint32, 0, head.Revision}
	for _, scene := range head.Scenes {
		file := path.Join(path.Dir(name), strings.ReplaceAll(scene.File, `\`, "/"))
		revision, err := l.readLevel(file)
		if err != nil {
			l.leaveOut(&l.Unread.Scenes, 1, file, err)
		}
		numbers = append(numbers, scene.ID, scene.Layer, revision)

		file = strings.TrimSuffix(file, path.Ext(file)) + ".lutriggers"
		if err := l.readTriggers(file, scene.ID); err != nil && !errors.Is(err, fs.ErrNotExist) {
			l.leaveOut(&l.Unread.TriggerFiles, 1, file, err)
		}
	}
	const scenesHaveIDs = 33
	if l.Unread.Scenes == 0 && head.Version >= scenesHaveIDs {
		l.Checksum = checksum(numbers)
	}
	return l.Zone, nil
}

func (l *loader) read(name string) ([]byte, error) {
	data, err := l.files.ReadFile(name, l.budget)
	l.budget -= len(data)
	return data, err
}

// leaveOut adds n to one of the counts in Unread, and notes the reason.
func (l *loader) leaveOut(count *int, n int, file string, reason error) {
	*count += n
	if len(l.Problems) < maxProblems {
		l.Problems = append(l.Problems, fmt.Errorf("%s: %w", file, reason))
	}
}

func (l *loader) readZone(name string) (head filewire.Zone, err error) {
	data, err := l.read(name)
	if err != nil {
		return head, err
	}
	rest, err := filewire.Read(data, &head)
	switch {
	case len(data) >= 4 && (head.Version < oldestZone || head.Version > newestZone):
		return head, unknownVersion(head.Version, oldestZone, newestZone)
	case err != nil:
		return head, err
	case len(head.Scenes) > MaxScenes:
		return head, fmt.Errorf("it has %d scenes, and at most %d are read", len(head.Scenes), MaxScenes)
	}

	const hasPaths, hasSpawn = 35, 38
	if head.Version >= hasSpawn {
		l.Spawn, l.HasSpawn = placement(head.Spawn, head.SpawnRotation)
	}
	if head.Version >= hasPaths {
		rest = l.readPaths(name, rest)
	}
	l.LeftOver += len(rest)
	return head, nil
}

func unknownVersion(version, oldest, newest uint32) error {
	return fmt.Errorf("it has version %d, and only %d to %d are known", version, oldest, newest)
}

var errNowhere = errors.New("its place is not a finite number")

// placement reports false if a number is NaN or infinite, which would spoil every distance.
func placement(p filewire.Vec3, q filewire.Quat) (lu.Placement, bool) {
	place := lu.Placement{Position: lu.Vec3(p), Rotation: lu.Rotation{X: q.X, Y: q.Y, Z: q.Z, W: q.W}}
	if q == (filewire.Quat{}) {
		place.Rotation.W = 1
	}
	if !finite(p.X, p.Y, p.Z, q.W, q.X, q.Y, q.Z) {
		return lu.Placement{}, false
	}
	return place, true
}

func finite(numbers ...float32) bool {
	return !slices.ContainsFunc(numbers, func(n float32) bool {
		return math.IsNaN(float64(n)) || math.IsInf(float64(n), 0)
	})
}

// checksum is Fletcher's, over the high and then the low half of each number.
func checksum(numbers []uint32) uint32 {
	a, b := uint32(0xffff), uint32(0xffff)
	for _, n := range numbers {
		for _, half := range []uint32{n >> 16, n & 0xffff} {
			a += half
			b += a
		}
	}
	fold := func(sum uint32) uint32 { return sum&0xffff + sum>>16 }
	return fold(b)<<16 | fold(a)
}
