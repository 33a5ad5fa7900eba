package miniature

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/filewire"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/protocol/lu"
)

// at returns a place on the ground, which is flat.
func at(x, z float32) lu.Vec3 { return lu.Vec3{X: x, Y: 100, Z: z} }

// Places in the first world. Its other objects can be found by their constructions.
var (
	Start      = at(0, 0)
	Checkpoint = at(0, 60)      // in a volume that sets the place of rebuilding to Rebuilt
	Rebuilt    = at(5, 65)      // where a player comes back, once they have been at the Checkpoint
	Lookout    = at(-60, 60)    // in the volume of FindLookout
	Lair       = at(200, 0)     // of the Enemy, out of its reach of all else
	Abyss      = lu.Vec3{Y: -5} // just below the DeathPlane
)

// Places in the second world.
var (
	SecondStart = at(500, 500)
	Landing     = at(520, 500) // where the Launchpad leads
)

const firstTriggers = `<?xml version="1.0" ?>
<triggers nextID="2">
	<trigger id="1" enabled="1">
		<event id="OnActivated">
			<command id="ActivateSpawnerNetwork" target="self" args="Barrels"/>
		</event>
	</trigger>
</triggers>
`

// A scene gathers the objects of one .lvl file.
type scene struct {
	nextID  uint64
	objects []filewire.Object
}

func (s *scene) place(lot lu.LOT, where lu.Vec3, config ...string) {
	s.nextID++
	s.objects = append(s.objects, filewire.Object{
		ID: s.nextID, LOT: int32(lot), Kind: 1, Position: filewire.Vec3(where), Rotation: filewire.Quat{W: 1}, Scale: 1,
		Config: strings.Join(config, "\n"),
	})
}

func (s *scene) spawner(lot lu.LOT, where lu.Vec3, config ...string) {
	s.place(level.SpawnerLOT, where, append([]string{fmt.Sprint("spawntemplate=1:", lot)}, config...)...)
}

// volume places a cube of 10 units, whose middle is at the given place.
func (s *scene) volume(where lu.Vec3, config ...string) {
	where.Y -= 5
	s.place(Volume, where, append([]string{
		"create_physics=7:1", "primitiveModelType=1:1",
		"primitiveModelValueX=3:10", "primitiveModelValueY=3:10", "primitiveModelValueZ=3:10",
	}, config...)...)
}

func vector(key string, numbers ...float32) string {
	return key + "=0:" + strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", level.Separator)
}

func point(where lu.Vec3, config ...filewire.Setting) filewire.Point {
	return filewire.Point{Position: filewire.Vec3(where), Rotation: filewire.Quat{W: 1}, Speed: 5, Config: config}
}

func zoneFile(id uint32, spawn lu.Vec3, scenes ...string) filewire.Zone {
	zone := filewire.Zone{
		Version: 41, Revision: 7, Map: id, Spawn: filewire.Vec3(spawn), SpawnRotation: filewire.Quat{W: 1}, TerrainFile: "flat.raw",
	}
	for i, file := range scenes {
		zone.Scenes = append(zone.Scenes, filewire.Scene{File: file, ID: uint32(i), Name: "Scene"})
	}
	return zone
}

func firstWorld() Files {
	deck := scene{nextID: 1000}
	deck.spawner(Captain, at(5, 0))
	deck.spawner(Bob, at(15, 0))
	deck.spawner(Crate, at(15, 15), "respawn=3:10")
	deck.spawner(Crate, at(30, 15), "respawn=5:10000")
	deck.spawner(Flag, at(-15, 15), "collectible_id=1:1")
	deck.spawner(Flag, at(-30, 15), "collectible_id=1:2")
	deck.spawner(Bridge, at(0, 30), "respawn=3:5", vector("rebuild_activators", 2, 100, 30))
	deck.spawner(Vendor, at(-15, -15))
	deck.spawner(BuildBorder, at(15, -30))
	deck.spawner(Launchpad, at(0, -60))
	deck.spawner(Switch, at(60, 60), "trigger_id=0:0:1", "switch_reset_time=1:5", "respond_to_faction=0:1")
	deck.spawner(Lift, at(-60, -60), "attached_path=0:Shaft")
	deck.spawner(Enemy, Lair, "respawn=3:30")

	hull := scene{nextID: 2000}
	hull.volume(Checkpoint, "respawnVol=7:1", vector("rspPos", Rebuilt.X, Rebuilt.Y, Rebuilt.Z), vector("rspRot", 1, 0, 0, 0))
	hull.volume(Lookout, "POI=0:Lookout")
	hull.place(DeathPlane, lu.Vec3{}, `custom_script_server=0:scripts\ai\AG\L_AG_SHIP_PLAYER_DEATH_TRIGGER.lua`)
	hull.place(Rock, at(40, 40), "gatingOnFeature=0:old")
	hull.place(Rock, at(45, 40), "loadOnClientOnly=7:1")
	hull.spawner(Crate, at(50, 40), "gatingOnFeature=0:future")

	barrels := filewire.Path{
		Version: 18, Name: "Barrels", Kind: level.SpawnerPath, LOT: int32(Barrel), Respawn: 10, Limit: -1, Keep: 2, SpawnerID: 3000,
		Points: []filewire.Point{
			point(at(70, 60), filewire.Setting{Key: "is_smashable", Value: "7:1"},
				filewire.Setting{Key: "spawner_name", Value: "0:Barrels"}, filewire.Setting{Key: "spawner_node_id", Value: "1:0"}),
			point(at(80, 60), filewire.Setting{Key: "spawner_node_id", Value: "1:1"}),
		},
	}
	shaft := filewire.Path{
		Version: 18, Name: "Shaft", Kind: level.PlatformPath, Mode: filewire.PathModeToAndFro,
		Points: []filewire.Point{point(at(-60, -60)), point(lu.Vec3{X: -60, Y: 130, Z: -60})},
	}
	return Files{
		"maps/01_Mini/Ship/Ship.luz":        EncodeZone(zoneFile(FirstWorld, Start, "Deck.lvl", "Hull.lvl"), barrels, shaft),
		"maps/01_Mini/Ship/Deck.lvl":        EncodeLevel(48, 5, deck.objects...),
		"maps/01_Mini/Ship/Deck.lutriggers": []byte(firstTriggers),
		"maps/01_Mini/Ship/Hull.lvl":        EncodeLevel(44, 3, hull.objects...),
	}
}

func garden() scene {
	s := scene{nextID: 4000}
	s.place(Marker, Landing, "respawnname=0:Landing")
	s.spawner(Greeter, at(530, 500))
	s.spawner(Mailbox, at(530, 515))
	s.spawner(ReturnPad, at(500, 540))
	return s
}

const gardenLevel = "maps/01_Mini/Garden/Garden.lvl"

func secondWorld() Files {
	s := garden()
	s.spawner(Racetrack, at(560, 560))
	return Files{
		"maps/01_Mini/Garden/Garden.luz": EncodeZone(zoneFile(SecondWorld, SecondStart, "Garden.lvl")),
		gardenLevel:                      EncodeLevel(48, 5, s.objects...),
	}
}

// Large returns the made-up client with a second world of n level objects, ten units apart.
// Of every hundred, 15 spawn a Crate, 3 spawn an Enemy, 2 are volumes, and the rest is scenery,
// half of it the client's alone. Each has some 600 characters of config.
func Large(n int) Files {
	var filler []string
	for i := range 24 {
		filler = append(filler, fmt.Sprintf("editor_setting_%d=3:0.5", i))
	}
	with := func(lines ...string) []string { return append(filler[:len(filler):len(filler)], lines...) }

	s := garden()
	const columns = 150
	for i := len(s.objects); i < n; i++ {
		where := at(float32(i%columns*10-750), float32(i/columns*10-1000))
		switch share := i * 37 % 100; { // The factor mixes the kinds along each row.
		case share < 15:
			s.spawner(Crate, where, with("respawn=3:5")...)
		case share < 18:
			s.spawner(Enemy, where, with("respawn=3:30")...)
		case share < 20:
			s.volume(where, with(fmt.Sprint("POI=0:Place", i))...)
		default:
			s.place(Rock, where, with(fmt.Sprint("loadOnClientOnly=7:", i%2))...)
		}
	}
	files := Client()
	files[gardenLevel] = EncodeLevel(48, 5, s.objects...)
	return files
}

// Arena returns the made-up client with a first world to smash: 400 objects round the Start, twelve
// units apart. One in twenty is an Enemy, and the rest are Crates.
func Arena() Files {
	const side, spacing = 20, 12
	s := scene{nextID: 10_000}
	for i := range side * side {
		where := at(float32((i%side-side/2)*spacing), float32((i/side-side/2)*spacing))
		if i*37%100 < 5 {
			s.spawner(Enemy, where, "respawn=3:30")
		} else {
			s.spawner(Crate, where, "respawn=3:5")
		}
	}
	files := Client()
	files["maps/01_Mini/Ship/Deck.lvl"] = EncodeLevel(48, 5, s.objects...)
	return files
}
