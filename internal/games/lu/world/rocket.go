package world

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
)

const thinkingHatLOT lu.LOT = 6086

const (
	rocketModules = 3
	// A client that starts with the first kind of source expects the second in the answer.
	itemSource, arrangedSource = 1, 8
)

var errNoBorder = errors.New("the player is in no area for building")

// buildBorder returns the area for building that a message is addressed to, or else the
// nearest, if the player stands at it.
func (p *Player) buildBorder(subject lu.ObjectID) (*object, error) {
	border := p.instance.objects[subject]
	if border == nil || !p.world.files.Has(border.lot, cdclient.BuildBorderType) {
		border = p.nearestLandmark(cdclient.BuildBorderType)
	}
	if border == nil {
		return nil, errNoBorder
	}
	return p.usable(border.id)
}

func (p *Player) useBuildBorder(border *object) {
	hat, owned := p.itemOf(thinkingHatLOT)
	if !owned {
		p.notice("You need a Thinking Hat to build here.")
		p.endInteraction(border)
		return
	}
	source := lu.BuildItem{Bag: hat.Bag, ID: hat.ID, LOT: hat.LOT, Type: arrangedSource}
	p.startArranging(border, &lu.StartArrangingWithItem{FirstTime: true, Source: source, TargetLOT: lu.NoLOT})
}

func (p *Player) startBuildingWithItem(m *lu.StartBuildingWithItem) error {
	border, err := p.buildBorder(m.Subject)
	if err != nil {
		return err
	}
	answer := &lu.StartArrangingWithItem{
		FirstTime: m.FirstTime, Source: m.Source,
		TargetID: m.TargetID, TargetLOT: m.TargetLOT, TargetPosition: m.TargetPosition, TargetType: m.TargetType,
	}
	if answer.Source.Type == itemSource {
		answer.Source.Type = arrangedSource
	}
	p.startArranging(border, answer)
	return nil
}

func (p *Player) startArranging(border *object, m *lu.StartArrangingWithItem) {
	if p.formerOutfit == nil {
		p.formerOutfit = []lu.ObjectID{}
		for _, it := range p.Outfit() {
			p.formerOutfit = append(p.formerOutfit, it.ID)
		}
	}
	m.BuildArea, m.StartPosition = border.id, p.frame.Position
	p.tell(m)
}

func (p *Player) setBuildMode(m *lu.SetBuildMode) error {
	p.send(&lu.SetBuildModeConfirmed{
		Subject: m.Subject, Start: m.Start, Paused: m.Paused, Mode: m.Mode, PlayerID: p.ID,
		StartPosition: m.StartPosition,
	})
	return nil
}

// moduleIn returns a stack of a LOT in a bag.
func (p *Player) moduleIn(bag lu.Bag, lot lu.LOT) (Item, bool) {
	return find(p.Items, func(it Item) bool { return it.Bag == bag && it.LOT == lot })
}

// moveModule moves a part between the bag of models and the build under way.
func (p *Player) moveModule(m *lu.MoveItemBetweenInventoryTypes) error {
	it, owned := p.item(m.ItemID)
	if !owned {
		it, owned = p.moduleIn(m.FromBag, m.Item)
	}
	switch route := [2]lu.Bag{it.Bag, m.ToBag}; {
	case !owned:
		return errNoItem
	case route != [2]lu.Bag{lu.BagModels, lu.BagModulesInUse} && route != [2]lu.Bag{lu.BagModulesInUse, lu.BagModels}:
		return fmt.Errorf("an item cannot move from bag %d to bag %d", it.Bag, m.ToBag)
	}
	return p.transact(func() error { return p.relocate(it.ID, max(int32(m.Count), 1), m.ToBag) })
}

// holdModule takes a part out of the build, and into the player's hands.
func (p *Player) holdModule(m *lu.ModularBuildMoveAndEquip) error {
	it, _ := p.moduleIn(lu.BagModulesInUse, m.LOT)
	if err := p.transact(func() error { return p.relocate(it.ID, 1, lu.BagModels) }); err != nil {
		return err
	}
	it, _ = p.moduleIn(lu.BagModels, m.LOT)
	p.hold(it.ID)
	return nil
}

// takeRocketApart puts a rocket's parts into the build under way.
func (p *Player) takeRocketApart(m *lu.ModularBuildConvertModel) error {
	if _, err := p.buildBorder(m.Subject); err != nil {
		return err
	}
	return p.transact(func() error {
		rocket, err := p.takeItem(m.Item, 1, lu.LootSourceRelocate)
		if err != nil || rocket.LOT != rocketLOT {
			return errors.Join(err, errors.New("the player has no such rocket"))
		}
		for _, lot := range cdclient.Numbers[lu.LOT](strings.ReplaceAll(";"+rocket.Parts, ";1:", ";")) {
			if err := p.addToBag(Item{LOT: lot, Bag: lu.BagModulesInUse, Count: 1}, lu.LootSourceRelocate); err != nil {
				return err
			}
		}
		return nil
	})
}

// finishRocket turns three parts that the player owns into a rocket.
func (p *Player) finishRocket(m *lu.ModularBuildFinish) error {
	nothing := lu.BuildItem{LOT: lu.NoLOT}
	answer := &lu.FinishArrangingWithItem{
		Subject: p.ID, Change: lu.BuildChange{Source: nothing, TargetLOT: lu.NoLOT, Old: nothing},
	}
	border, err := p.buildBorder(m.Subject)
	if err == nil {
		answer.BuildArea = border.id
		err = p.transact(func() error { return p.assembleRocket(border, m.Parts) })
	}
	if err != nil {
		p.notice("The rocket was not built: " + err.Error() + ".")
	}
	p.refuse(answer)
	p.refuse(&lu.ModularBuildEnd{Subject: p.ID})
	return err
}

func (p *Player) assembleRocket(border *object, modules []lu.LOT) error {
	if len(modules) != rocketModules || len(slices.Compact(slices.Sorted(slices.Values(modules)))) != rocketModules {
		return errors.New("it takes three different parts")
	}
	var parts strings.Builder
	for _, lot := range modules {
		it, owned := p.moduleIn(lu.BagModulesInUse, lot)
		if !owned {
			it, owned = p.moduleIn(lu.BagModels, lot)
		}
		if !owned || it.Parts != "" {
			return fmt.Errorf("you have no part of LOT %d", lot)
		}
		if _, err := p.takeItem(it.ID, 1, lu.LootSourceCrafting); err != nil {
			return err
		}
		fmt.Fprintf(&parts, "1:%d;", lot)
	}
	if err := p.addItem(Item{LOT: rocketLOT, Count: 1, Parts: parts.String()}, lu.LootSourceCrafting); err != nil {
		return err
	}
	p.raise(event{kind: scriptTask, target: int32(border.lot)})
	return p.returnModules()
}

// returnModules empties the build under way into the bag of models.
func (p *Player) returnModules() error { return p.emptyBag(lu.BagModulesInUse, lu.BagModels) }

func (p *Player) doneArranging(m *lu.DoneArrangingWithItem) error {
	answer := &lu.FinishArrangingWithItem{Subject: p.ID, Change: m.Change}
	if border, err := p.buildBorder(m.Subject); err == nil {
		answer.BuildArea = border.id
	}
	p.refuse(answer)
	return p.returnModules()
}

// restoreOutfit has the player wear again what they wore before they began to build.
func (p *Player) restoreOutfit(*lu.PopEquippedItemsState) error {
	former := p.formerOutfit
	if former == nil {
		return nil
	}
	p.formerOutfit, p.held = nil, 0
	return p.transact(func() error {
		p.editItems()
		for i, it := range p.Items {
			p.Items[i].Worn = slices.Contains(former, it.ID)
		}
		return p.returnModules()
	})
}
