package cdclient

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/protocol/lu"
)

// A ComponentType is a kind of component.
type ComponentType int32

// The kinds of component that a server acts on.
const (
	ControllablePhysicsType ComponentType = 1
	ScriptType              ComponentType = 5
	DestroyableType         ComponentType = 7
	ItemType                ComponentType = 11
	VendorType              ComponentType = 16
	InventoryType           ComponentType = 17
	PetType                 ComponentType = 26
	ModelType               ComponentType = 42
	QuickbuildType          ComponentType = 48
	CombatAIType            ComponentType = 60
	LaunchpadType           ComponentType = 67
	MissionNPCType          ComponentType = 73
	BuildBorderType         ComponentType = 114
)

// String returns the name and the number.
func (t ComponentType) String() string {
	return fmt.Sprintf("%s (%d)", cmp.Or(componentNames[t], "unknown"), int32(t))
}

// laidOut are the components whose bits the schema describes.
var laidOut = map[ComponentType]lu.ComponentSet{
	1:   lu.ComponentSetControllablePhysics,
	2:   lu.ComponentSetRender,
	3:   lu.ComponentSetSimplePhysics,
	5:   lu.ComponentSetScript,
	6:   lu.ComponentSetBouncer,
	7:   lu.ComponentSetDestroyable,
	9:   lu.ComponentSetSkills,
	11:  lu.ComponentSetItem,
	16:  lu.ComponentSetVendor,
	17:  lu.ComponentSetInventory,
	20:  lu.ComponentSetRigidPhantom,
	23:  lu.ComponentSetCollectible,
	25:  lu.ComponentSetPlatform,
	26:  lu.ComponentSetPet,
	39:  lu.ComponentSetActivity,
	40:  lu.ComponentSetPhantom,
	48:  lu.ComponentSetQuickbuild,
	49:  lu.ComponentSetSwitch,
	60:  lu.ComponentSetCombatAI,
	69:  lu.ComponentSetTrigger,
	75:  lu.ComponentSetExhibit,
	77:  lu.ComponentSetSoundTrigger,
	100: lu.ComponentSetDonationVendor,
	102: lu.ComponentSetVendor,
}

// silent are the components that take no bits, as lcdr/lu_packets reads live traffic.
// That 97 is one of them rests on DarkflameServer.
var silent = []ComponentType{
	12, 24, 27, 31, 35, 36, 43, 45, 55, 56, 57, 64, 65, 67, 68, 73, 74, 78, 95, 97, 104, 113, 114,
}

// ComponentSet returns the components that an object is sent with, given its LOT, its
// config and the zone that holds its paths. The last two may be empty and nil. A component
// whose layout is not known is an error, since it would shift every later bit.
//
// The set always has the trigger's bit, which comes last and does no harm where the client
// expects none.
func (d *Database) ComponentSet(lot lu.LOT, config level.Config, zone *level.Zone) (lu.ComponentSet, error) {
	set, err := d.registered(lot)
	if err != nil {
		return 0, err
	}
	set |= lu.ComponentSetTrigger
	if config.Bool("markedAsPhantom", false) {
		set = set&^lu.ComponentSetSimplePhysics | lu.ComponentSetPhantom
	}
	if config.Text("custom_script_server") != "" || config.Text("custom_script_client") != "" {
		set |= lu.ComponentSetScript
	}
	if config.Bool("renderDisabled", false) {
		set &^= lu.ComponentSetRender
	}
	if config.Bool("is_smashable", false) {
		set |= lu.ComponentSetSmashable
	}
	if path := zone.Path(config.Text("attached_path")); path != nil && path.Kind == level.PlatformPath {
		set |= lu.ComponentSetPlatform
	}
	return set, nil
}

// registered returns the components that follow from the LOT alone.
func (d *Database) registered(lot lu.LOT) (set lu.ComponentSet, err error) {
	if lot == DefaultControlLOT {
		return lu.ComponentSetScript, nil
	}
	if unknown := d.UnknownComponents(lot); unknown != nil {
		names := make([]string, len(unknown))
		for i, kind := range unknown {
			names[i] = kind.String()
		}
		return 0, fmt.Errorf("LOT %d has a component that retrowire cannot write: %s", lot, strings.Join(names, ", "))
	}
	if len(d.components[lot]) == 0 {
		return 0, fmt.Errorf("the game's database has no LOT %d", lot)
	}
	for _, c := range d.components[lot] {
		set |= laidOut[c.Type]
	}
	if set&lu.ComponentSetPet != 0 {
		set &^= lu.ComponentSetItem
	}
	return set, nil
}

// UnknownComponents returns the components of a LOT whose layout is not known.
func (d *Database) UnknownComponents(lot lu.LOT) (unknown []ComponentType) {
	for _, c := range d.components[lot] {
		isPetsModel := c.Type == ModelType && d.Has(lot, PetType) // A pet is sent without it.
		if laidOut[c.Type] == 0 && !slices.Contains(silent, c.Type) && !isPetsModel {
			unknown = append(unknown, c.Type)
		}
	}
	return unknown
}

var componentNames = map[ComponentType]string{
	1: "controllable physics", 2: "render", 3: "simple physics", 4: "character", 5: "script", 6: "bouncer", 7: "destroyable",
	8: "ghost", 9: "skill", 10: "spawner", 11: "item", 12: "rebuild", 13: "rebuild start", 14: "rebuild activator",
	15: "icon only", 16: "vendor", 17: "inventory", 18: "projectile physics", 19: "shooting gallery",
	20: "rigid body phantom physics", 21: "drop effect", 22: "chest", 23: "collectible", 24: "blueprint",
	25: "moving platform", 26: "pet", 27: "platform boundary", 28: "module", 29: "jet pack pad", 30: "vehicle physics",
	31: "movement AI", 32: "exhibit", 33: "overhead icon", 34: "pet control", 35: "minifig", 36: "property", 37: "pet creator",
	38: "model builder", 39: "scripted activity", 40: "phantom physics", 41: "springpad", 42: "B3 behaviors",
	43: "property entrance", 44: "FX", 45: "property management", 46: "vehicle physics", 47: "physics system",
	48: "quick build", 49: "switch", 50: "minigame", 51: "changeling", 52: "choice build", 53: "package", 54: "sound repeater",
	55: "sound ambient 2D", 56: "sound ambient 3D", 57: "precondition", 58: "player flags", 59: "custom build assembly",
	60: "base combat AI", 61: "module assembly", 62: "showcase model handler", 63: "racing module", 64: "generic activator",
	65: "property vendor", 66: "HF light direction gadget", 67: "rocket launch", 68: "rocket landing", 69: "trigger",
	70: "dropped loot", 71: "racing control", 72: "faction trigger", 73: "mission offer", 74: "racing stats",
	75: "LUP exhibit", 76: "BBB", 77: "sound trigger", 78: "proximity monitor", 79: "racing sound trigger", 80: "chat",
	81: "friends list", 82: "guild", 83: "local system", 84: "mission", 85: "mutable model behaviors",
	86: "pathfinding control", 87: "pet taming control", 88: "property editor", 89: "skinned render", 90: "slash command",
	91: "status effect", 92: "teams", 93: "text effect", 94: "trade", 95: "user control", 96: "ignore list",
	97: "multi zone entrance", 98: "buff", 99: "interaction manager", 100: "donation vendor", 101: "combat mediator",
	102: "commendation vendor", 104: "rail activator", 105: "roller", 106: "player forced movement", 107: "BBB",
	108: "possessable", 109: "level progression", 110: "possession control", 113: "property plaque", 114: "build border",
	116: "culling plane",
}
