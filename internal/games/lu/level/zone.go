// Package level reads a LEGO Universe zone from a client's files: the .luz file, and the
// .lvl and .lutriggers files of its scenes. What cannot be read is left out and counted,
// and is never guessed.
package level

import (
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/filewire"
	"github.com/retrowire/retrowire/protocol/lu"
)

// A Zone is what the files say of one map. All its instances share it, so it must not be
// changed once it is in use.
type Zone struct {
	// Checksum is what the client computes from the same files. It is 0 if a scene's
	// revision could not be read.
	Checksum uint32
	HasSpawn bool
	Spawn    lu.Placement
	Objects  []Object
	Paths    []Path
	Triggers map[TriggerID]*Trigger

	// LeftOver counts the bytes that follow what was understood of each file.
	LeftOver int
	Unread   Unread
	// Problems say why parts were left out. They name files, and quote no text from them.
	Problems []error
}

// Unread counts the parts of a zone that were left out.
type Unread struct {
	Scenes, Objects, Paths, TriggerFiles, Triggers int
}

// SpawnerLOT is the LOT of an object that makes others, of the LOT under the key spawntemplate.
const SpawnerLOT lu.LOT = 176

// An Object is a thing that a level places. The client loads it from its own files.
type Object struct {
	ID  lu.ObjectID // as the client knows it
	LOT lu.LOT
	lu.Placement
	Scale  float32
	Config Config
}

// A PathKind says what a path is for.
type PathKind = filewire.PathKind

// The kinds of path that a server acts on.
const (
	WalkPath     = filewire.PathKindWalk
	PlatformPath = filewire.PathKindPlatform
	SpawnerPath  = filewire.PathKindSpawner
)

// A Path is a named row of points.
type Path struct {
	Name    string
	Kind    PathKind
	Mode    filewire.PathMode
	Spawner Spawner // only for a SpawnerPath
	Points  []Point
}

// A Spawner makes objects at the points of its path.
type Spawner struct {
	ID      lu.ObjectID
	LOT     lu.LOT
	Respawn time.Duration
	Limit   int // how many it makes in all; -1 is no end
	Keep    int // how many there are at once
	Active  bool
}

// A Point is one place on a path.
type Point struct {
	lu.Placement
	Speed float32
	Wait  float32 // in seconds
	// Config on a SpawnerPath includes what the point inherits from the first one.
	Config Config
}

// Path returns the path of that name, or nil. A nil zone has no paths.
func (z *Zone) Path(name string) *Path {
	if z == nil || name == "" {
		return nil
	}
	for i := range z.Paths {
		if z.Paths[i].Name == name {
			return &z.Paths[i]
		}
	}
	return nil
}

// A SpawnPoint is what an object's construction says of where it comes from.
type SpawnPoint struct {
	Spawner lu.ObjectID
	Node    int32
}

// SpawnConfigs returns the config of what each point spawns, as a client finds it.
func (z *Zone) SpawnConfigs() map[SpawnPoint]Config {
	configs := make(map[SpawnPoint]Config)
	add := func(spawner lu.ObjectID, config Config) {
		configs[SpawnPoint{spawner, config.Int("spawner_node_id", 0)}] = config
	}
	for _, object := range z.Objects {
		if object.LOT == SpawnerLOT {
			add(object.ID, object.Config)
		}
	}
	for _, path := range z.Paths {
		if path.Kind == SpawnerPath {
			for _, point := range path.Points {
				add(path.Spawner.ID, point.Config)
			}
		}
	}
	return configs
}
