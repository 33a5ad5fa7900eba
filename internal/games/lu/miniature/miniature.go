// Package miniature makes up a LEGO Universe client for tests: a first world in miniature, and
// a second zone to fly to. None of it comes from the game's files, though the ids that a server
// knows by heart are the game's.
//
// The story of the first world is a chain of missions. The Captain sends the player to Bob,
// who has them smash crates, collect flags, finish the quickbuild, buy an engine and build a
// rocket.
package miniature

import (
	"maps"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/assets"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient/cdclienttest"
	"github.com/retrowire/retrowire/protocol/lu"
)

// The zones.
const (
	FirstWorld  = 1000
	SecondWorld = 1100
)

// The objects in the zones.
const (
	Captain     lu.LOT = 20001
	Bob         lu.LOT = 20002
	Crate       lu.LOT = 20003 // It has 1 health, and always drops a Brick, a Powerup and CrateCoins.
	Flag        lu.LOT = 20004 // a collectible
	Bridge      lu.LOT = 20005 // a quickbuild, which takes a second and 2 imagination
	Vendor      lu.LOT = 20006 // It sells the Engine, the Sword and the Potion.
	Enemy       lu.LOT = 20007 // It has 3 health, and strikes for 1.
	BuildBorder lu.LOT = 20008
	Launchpad   lu.LOT = 20009 // to the SecondWorld
	ReturnPad   lu.LOT = 20010
	Greeter     lu.LOT = 20011
	Mailbox     lu.LOT = 20012
	Switch      lu.LOT = 20013 // It starts the spawner network of Barrels.
	Barrel      lu.LOT = 20014 // It is smashable only by its config.
	Lift        lu.LOT = 20015 // a moving platform
	Volume      lu.LOT = 20016
	Marker      lu.LOT = 20017
	Rock        lu.LOT = 20018 // scenery
	Racetrack   lu.LOT = 20019 // It has a component that cannot be written.
	Control     lu.LOT = 20020 // the SecondWorld's control object
	DeathPlane  lu.LOT = 5633
	Activator   lu.LOT = 6604
)

// The items.
const (
	Powerup     lu.LOT = 935 // It gives 1 imagination.
	ThinkingHat lu.LOT = 6086
	Rocket      lu.LOT = 6416
	Nose        lu.LOT = 20101
	Cockpit     lu.LOT = 20102
	Engine      lu.LOT = 20103
	Brick       lu.LOT = 20104
	Sword       lu.LOT = 20105 // It has SwordSkill, and adds 2 to the maximum of armour.
	Potion      lu.LOT = 20106
	Medal       lu.LOT = 20107 // It comes by mail, for DefeatEnemy.
	BlueShirt   lu.LOT = 20108 // colour 1, style 2
	BluePants   lu.LOT = 20109 // colour 1
	RedShirt    lu.LOT = 4069
	RedPants    lu.LOT = 2508
)

// The missions, in the order of the story, and the achievements.
const (
	MeetBob      = 2001
	SmashCrates  = 173 // It gives the ThinkingHat, and Bob's script then completes Imagine.
	CollectFlags = 2002
	BuildBridge  = 2003
	BuyEngine    = 2004
	BuildRocket  = 2005
	SayHello     = 2006 // in the SecondWorld
	TamePet      = 2007 // in the SecondWorld; it cannot be finished

	Imagine     = 664
	DefeatEnemy = 2010
	FindLookout = 2011
)

// The skills. That of the bare hand is 1, and does 1 damage within 6 units.
const (
	SwordSkill   = 2 // 2 damage within 8 units, after a delay, for 1 imagination
	EnemySkill   = 3
	PowerupSkill = 4
	PotionSkill  = 5
	ArmorSkill   = 6
)

// Amounts of coins.
const (
	CrateCoins  = 5
	EnginePrice = 100
	MailFee     = 25
)

// Client returns all the files of the made-up client.
func Client() Files {
	files := Files{
		assets.Database:                cdclienttest.Encode(cdclienttest.Untyped(Tables())),
		"names/minifigname_first.txt":  []byte("Brave\r\nQuiet\r\n"),
		"names/minifigname_middle.txt": []byte("Brick\r\nPlate\r\n"),
		"names/minifigname_last.txt":   []byte("Fox\r\nOtter\r\n"),
	}
	maps.Copy(files, firstWorld())
	maps.Copy(files, secondWorld())
	return files
}

// Folder returns the folder of the made-up client, unpacked.
func Folder(t testing.TB) string {
	t.Helper()
	return Client().Loose(t)
}

// Database returns the made-up client's database, which loads its zones from memory.
func Database() *cdclient.Database { return cdclient.New(Tables(), Client()) }
