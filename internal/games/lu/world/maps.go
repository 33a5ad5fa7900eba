package world

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

// firstMap is the Venture Explorer, where new characters start.
const firstMap = 1000

// knownMaps are the zones of the last client. It refuses one whose files give another
// checksum than the server names. These serve where the operator's files are lacking.
var knownMaps = map[uint16]struct {
	checksum uint32
	name     string
}{
	1000: {0x20B8087C, "Venture Explorer"},
	1001: {0x26680A3C, "Return to the Venture Explorer"},
	1100: {0x49525511, "Avant Gardens"},
	1101: {0x538214E2, "Avant Gardens Survival"},
	1102: {0x0FD403DA, "Spider Queen"},
	1150: {0x0FD403DA, "Block Yard"},
	1151: {0x0A890303, "Avant Grove"},
	1152: {0x030E00E0, "Avant Gardens, large property"},
	1200: {0xDA1E6B30, "Nimbus Station"},
	1201: {0x476E1330, "Pet Cove"},
	1203: {0x10FC0502, "Vertigo Loop"},
	1204: {0x07D40258, "Battle of Nimbus Station"},
	1250: {0x058D0191, "Nimbus Rock"},
	1251: {0x094F045D, "Nimbus Isle"},
	1300: {0x12EAC290, "Gnarled Forest"},
	1302: {0x0B7702EF, "Cannon Cove"},
	1303: {0x152E078A, "Keelhaul Canyon"},
	1350: {0x04B6015C, "Chantey Shanty"},
	1400: {0x8519760D, "Forbidden Valley"},
	1401: {0x06A801AA, "Forbidden Valley Siege"},
	1402: {0x02F50187, "Dragon Battle"},
	1403: {0x81850F4E, "Dragonmaw Chasm"},
	1450: {0x03F00126, "Raven Bluff"},
	1600: {0x07C202EE, "Starbase 3001"},
	1601: {0x02320106, "Deep Freeze"},
	1602: {0x0793037F, "Robot City"},
	1603: {0x043B01AD, "Moon Base"},
	1604: {0x181507DD, "Portabello"},
	1700: {0x02040138, "LEGO Club"},
	1800: {0x4B17A399, "Crux Prime"},
	1900: {0x9E4AF43C, "Nexus Tower"},
	2000: {0x4D692C74, "Ninjago Monastery"},
	2001: {0x09EB00EF, "Battle against Frakjaw"},
}

// MapName returns the name of one of the last client's zones, and otherwise its number.
func MapName(id uint16) string { return cmp.Or(knownMaps[id].name, fmt.Sprint("zone ", id)) }

// knownSpawns serve where the operator's files are lacking. The last two are unconfirmed.
var knownSpawns = map[uint16]lu.Placement{
	firstMap: {Position: lu.Vec3{X: -626.58, Y: 613.35, Z: -28.64}, Rotation: lu.Rotation{Y: 0.7015, W: 0.7126}},
	1100:     {Position: lu.Vec3{X: 522.99, Y: 406.04, Z: 129.99}, Rotation: upright},
	1200:     {Position: lu.Vec3{X: -40, Y: 293.05, Z: -16}, Rotation: upright},
}

var upright = lu.Rotation{W: 1}

// Maps returns the zones that can be entered, in order.
func (w *World) Maps() []uint16 { return slices.Sorted(maps.Keys(w.zones)) }

// withoutRockets are the maps that no rocket is shown to leave or reach.
var withoutRockets = []uint16{
	0, 556, 1101, 1150, 1151, 1202, 1203, 1204, 1250, 1251, 1261,
	1301, 1302, 1303, 1350, 1401, 1402, 1403, 1450, 1603, 2001,
}

func landsBetween(from, to uint16) bool {
	return from != to && !slices.Contains(withoutRockets, from) && !slices.Contains(withoutRockets, to)
}
