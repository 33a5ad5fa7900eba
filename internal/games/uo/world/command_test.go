package world

import (
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
)

func TestAnAdminAddsAndRemovesWithACursor(t *testing.T) {
	s := newShard(t, withTown)
	root, ann := s.join("Root", at(0, 0)), s.join("Ann", at(1, 0))
	root.say("[add gOLD 5,000")
	root.pointTo(at(2, 2))
	want(t, "the pile", s.itemAt(at(2, 2)).amount, 5000)
	root.say("[add Bag 2")
	root.pointAt(ann.serial)
	want(t, "items on the ground", len(ann.conn.screen.itemsIn(0)), 3)
	root.say("[addtopack Apple 7")
	root.pointAt(ann.serial)
	want(t, "Ann's apples", ann.has("Apple"), 7)
	for _, name := range []string{"Provisioner", "Banker", "orc"} {
		root.say("[add %s", name)
		root.pointTo(at(3, 0))
	}
	want(t, "the log's first line", root.conn.audits[0], "add gOLD 5,000")

	s.restart()
	root, ann = root.again(), ann.again()
	s.waitUntil("the orc attacked, in town", time.Minute, func() bool { return ann.fight.foe != nil })
	for _, c := range s.Creatures() {
		root.say("[remove")
		root.pointAt(c.Serial)
	}
	root.say("[remove")
	root.pointAt(s.itemAt(at(2, 2)).serial)
	for _, kept := range []uo.Serial{ann.serial, ann.backpack().serial} {
		root.say("[remove")
		root.pointAt(kept)
		root.wantTold("Only a creature")
	}
	ann.checkScreen()
	s.crash()
	want(t, "creatures", len(s.Creatures()), 0)
	want(t, "items on the ground", len(ann.again().conn.screen.itemsIn(0)), 2)
}

func TestAnAdminKillsRaisesAndSets(t *testing.T) {
	s := newShard(t)
	root, ann := s.join("Root", at(0, 0)), s.join("Ann", at(1, 0))
	for _, line := range []string{"[set Str 100", "[set intelligence 90", "[setskill magery 99.5", "[kill"} {
		root.say("%s", line)
		root.pointAt(ann.serial)
	}
	want(t, "her stats", ann.character.Stats, [3]uint8{100, 35, 90})
	want(t, "her Magery", last[*uo.SkillsUpdate](ann).Skill.Value, 995)
	corpse := last[*uo.DeathAnimation](root).Corpse
	root.say("[resurrect")
	root.pointAt(corpse)
	want(t, "dead", ann.dead(), false)

	root.say("[kill")
	root.conn.account.Admin = false
	root.pointAt(ann.serial)
	want(t, "dead by one who is no admin any more", ann.dead(), false)
}

func TestAnAdminsSpawnerLastsAndOnlyAdminsSeeIt(t *testing.T) {
	s := newShard(t)
	root, ann := s.join("Root", at(0, 0)), s.join("Ann", at(1, 0))
	root.say("[spawner Cow 3 2")
	root.pointTo(at(5, 5))
	want(t, "cows", len(s.Creatures()), 3)
	want(t, "items that Ann and Root see", [2]int{
		len(ann.conn.screen.itemsIn(0)), len(root.conn.screen.itemsIn(0)),
	}, [2]int{0, 1})
	s.restart()
	root = root.again()
	want(t, "cows after a restart", len(s.Creatures()), 3)
	root.say("[remove")
	root.pointAt(s.itemAt(at(5, 5)).serial)
	s.wait(time.Hour)
	want(t, "cows after its removal", len(s.Creatures()), 0)
}

func TestAMistakenCommandIsExplained(t *testing.T) {
	s := newShard(t)
	root, ann := s.join("Root", at(0, 0)), s.join("Ann", at(1, 0))
	for line, answer := range map[string]string{
		"[add": "Usage: [add NAME (AMOUNT)", "[add gold many": "Usage", "[add gold 0": "from 1 to 60000",
		"[add orc 101": "from 1 to 100",
		"[add plate":   "there are PlateChest, PlateLegs", "[add corpse": "no item or creature",
		"[addtopack orc": "is a creature",
		"[set luck 5":    "none of Str, Dex, Int, Alchemy", "[set str 256": "from 1 to 255", "[set magery NaN": "Usage",
		"[set magery -1": "from 0 to 200", "[spawner orc 1 51": "range must be", "[dance": "no command [dance",
	} {
		root.say("%s", line)
		root.wantTold(answer)
		want(t, "cursors after "+line, len(all[*uo.TargetRequest](root)), 0)
	}
	ann.say("[add gold")
	ann.wantTold("Only an admin")
	ann.say("[help")
	want(t, "an admin's commands in a player's help", strings.Contains(ann.heard(), "[add"), false)
	ann.say("[waves]")
	root.wantTold("[waves]")
}
