package lu_test

import (
	"fmt"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/protocol/lu"
)

func TestAnOrdinaryPlayerFinishesTheFirstWorld(t *testing.T) {
	g := startGame(t, "Ann")
	ann := g.join("Ann")
	ann.playFirstWorld()
	coins := ann.Coins()

	g.restart()
	ann = g.join("Ann")
	equal(t, "the zone after a restart", ann.Zone().Map, miniature.SecondWorld)
	equal(t, "the coins after a restart", ann.Coins(), coins)
	equal(t, "the rockets after a restart", ann.count(miniature.Rocket), 1)
	equal(t, "the last mission after a restart", ann.Mission(miniature.SayHello), lu.MissionStateComplete)
}

func (p *player) playFirstWorld() {
	t := p.t
	equal(t, "the spawn point", p.Self().Position, miniature.Start)
	equal(t, "the chosen clothes", p.count(miniature.BlueShirt)+p.count(miniature.BluePants), 2)
	p.meetBob()

	p.takeMission(miniature.Bob, miniature.SmashCrates)
	p.smash(miniature.Crate)
	powerup := expect[*lu.EchoStartSkill](p, func() error {
		p.smash(miniature.Crate)
		return nil
	})
	equal(t, "the skill that the powerup shows", powerup.SkillID, miniature.PowerupSkill)
	equal(t, "the bricks from two crates", p.count(miniature.Brick), 2)
	equal(t, "the coins with those from two crates", p.Coins(), 50+2*miniature.CrateCoins)
	bar := expect[*lu.UIMessageServerToSingleClient](p, func() error {
		p.handIn(miniature.Bob, miniature.SmashCrates)
		return nil
	})
	equal(t, "the message for the longer bar", bar.MessageName, "MaxPlayerBarUpdate")
	equal(t, "the achievement that Bob's script gives", p.Mission(miniature.Imagine), lu.MissionStateComplete)
	p.await("imagination", func() bool { return p.Self().Imagination == 6 })

	p.takeMission(miniature.Bob, miniature.CollectFlags)
	for _, flag := range p.Objects() {
		if flag.LOT == miniature.Flag {
			p.do(p.MoveTo(flag.Position))
			equal(t, "the mission before the last flag", p.Mission(miniature.CollectFlags), lu.MissionStateActive)
			p.do(p.Collect(flag.ID))
			p.do(p.Collect(flag.ID)) // It counts only once.
		}
	}
	p.handIn(miniature.Bob, miniature.CollectFlags)

	p.takeMission(miniature.Bob, miniature.BuildBridge)
	must(t, p.Build(p.ctx, p.goTo(miniature.Bridge)))
	equal(t, "the imagination after building", p.Self().Imagination, 4)
	p.await("the quickbuild's brick and coins", func() bool { return len(p.Drops()) == 2 })
	p.pickUpAll()
	p.handIn(miniature.Bob, miniature.BuildBridge)

	p.takeMission(miniature.Bob, miniature.BuyEngine)
	vendor := p.goTo(miniature.Vendor)
	stock := expect[*lu.VendorStatusUpdate](p, func() error { return p.Use(vendor) })
	equal(t, "the things on sale", len(stock.Items), 3)
	p.do(p.Buy(p.ctx, vendor, miniature.Engine, 1))
	equal(t, "the coins after buying", p.Coins(), 50+100+3*miniature.CrateCoins-miniature.EnginePrice)
	p.handIn(miniature.Bob, miniature.BuyEngine)

	p.takeMission(miniature.Bob, miniature.BuildRocket)
	_, err := p.BuildRocket(p.ctx, p.goTo(miniature.BuildBorder), miniature.Nose, miniature.Cockpit, miniature.Engine)
	must(t, err)
	equal(t, "the parts that are left", p.count(miniature.Nose)+p.count(miniature.Cockpit)+p.count(miniature.Engine), 0)
	p.handIn(miniature.Bob, miniature.BuildRocket)

	parts := fmt.Sprintf("1:%d;1:%d;1:%d;", miniature.Nose, miniature.Cockpit, miniature.Engine)
	must(t, p.Launch(p.ctx, p.goTo(miniature.Launchpad), parts))
	equal(t, "the zone after the flight", p.Zone().Map, miniature.SecondWorld)
	equal(t, "the place of landing", p.Self().Position, miniature.Landing)
	equal(t, "the rocket that lands", p.Self().Rocket, parts)
	p.do(p.MoveTo(miniature.Landing))
	p.takeMission(miniature.Greeter, miniature.SayHello)
	p.handIn(miniature.Greeter, miniature.SayHello)
}

func TestAnOrdinaryPlayerExploresFightsAndFalls(t *testing.T) {
	ann := startGame(t, "Ann").join("Ann")
	ann.exploreFirstWorld()
	ann.await("health again", func() bool { return ann.Self().Health == 4 })
	reward := ann.onlyLetter()
	equal(t, "the title of the achievement's letter", reward.Title, "%[MissionEmail_1_subjectText]")
	must(t, ann.TakeAttachment(ann.ctx, reward.ID))
	equal(t, "the medals", ann.count(miniature.Medal), 1)
}

func TestASwordStrikesAfterItsDelay(t *testing.T) {
	ann := startGame(t, "Ann").join("Ann")
	ann.meetBob()
	ann.takeMission(miniature.Bob, miniature.SmashCrates)
	ann.smash(miniature.Crate)
	ann.smash(miniature.Crate)
	ann.handIn(miniature.Bob, miniature.SmashCrates)
	ann.await("imagination", func() bool { return ann.Self().Imagination == 6 })

	vendor := ann.goTo(miniature.Vendor)
	ann.do(ann.Use(vendor))
	ann.do(ann.Buy(ann.ctx, vendor, miniature.Sword, 1))
	sword, _ := ann.Item(miniature.Sword)
	added := expect[*lu.AddSkill](ann, func() error { return ann.Equip(sword.ID) })
	equal(t, "the sword's skill", added.SkillID, miniature.SwordSkill)

	ann.do(ann.MoveTo(miniature.Lair))
	enemy := ann.goTo(miniature.Enemy)
	ann.do(ann.Cast(ann.ctx, miniature.SwordSkill, enemy))
	ann.await("the enemy to lose 2 of its 3 health, for 1 imagination", func() bool {
		struck, _ := ann.Nearest(miniature.Enemy)
		return struck.Health == 1 && ann.Self().Imagination == 5
	})
}

func (p *player) exploreFirstWorld() {
	t := p.t
	p.do(p.MoveTo(miniature.Lookout))
	p.await("the achievement of the lookout", func() bool { return p.Mission(miniature.FindLookout) == lu.MissionStateComplete })
	reached := expect[*lu.PlayerReachedRespawnCheckpoint](p, func() error { return p.MoveTo(miniature.Checkpoint) })
	equal(t, "the checkpoint", reached.Position, miniature.Rebuilt)

	_, found := p.Nearest(miniature.Barrel)
	equal(t, "there are barrels before the switch is pressed", found, false)
	p.do(p.Use(p.goTo(miniature.Switch)))
	p.smash(miniature.Barrel)

	near := miniature.Lair
	near.X -= 10
	p.do(p.MoveTo(near))
	p.await("the enemy to come and strike", func() bool { return p.Self().Health < 4 })
	p.smash(miniature.Enemy)
	equal(t, "the achievement for the enemy", p.Mission(miniature.DefeatEnemy), lu.MissionStateComplete)
	equal(t, "the coins from the enemy and its achievement", p.Coins(), miniature.CrateCoins+20)

	p.do(p.MoveTo(miniature.Start))
	death := expect[*lu.Die](p, func() error { return p.MoveTo(miniature.Abyss) })
	equal(t, "the kind of death", death.Cause.DeathType, "electro-shock-death")
	p.await("no health", func() bool { return p.Self().Health == 0 })
	must(t, p.Resurrect(p.ctx))
}
