package world

import (
	"github.com/retrowire/retrowire/internal/games/uo/content"
	"github.com/retrowire/retrowire/protocol/uo"
)

const (
	maxPets = 5
	// petTravelRange is how near an animal must be to go through a gate or a teleporter with its owner.
	petTravelRange = 8
)

func (m *mobile) owns(other *mobile) bool { return other.creature != nil && other.creature.owner == m }

func (m *mobile) adopt(pet *mobile) {
	pet.creature.owner, pet.creature.kept = m, true
	m.character.pets = append(m.character.pets, pet)
}

// newPet returns an animal of the player's that is on no map yet.
func (p *Player) newPet(kind *content.Creature) *mobile {
	pet := p.world.newCreature(p.world.newCreatureSerial(), kind)
	p.adopt(pet)
	return pet
}

func (p *Player) petCount() int {
	if p.mounted() {
		return len(p.character.pets) + 1
	}
	return len(p.character.pets)
}

func (p *Player) bringPets(from Place) {
	for _, pet := range p.character.pets {
		if within(petTravelRange, pet.Place, from) {
			pet.stopFighting()
			pet.disappear()
			pet.appearAt(p.Place)
			pet.saveSoon()
		}
	}
}

// mount turns an animal into an item that its rider wears, in one entry. An admin can ride any that is wild.
func (p *Player) mount(animal *mobile) error {
	w, c := p.world, animal.creature
	switch {
	case p.dead():
		return errDead
	case p.mounted():
		return refusal("You are already riding.")
	case !p.reaches(animal, 1):
		return errTooFar
	case !p.owns(animal) && (c.owner != nil || !p.client.Account().Admin):
		return refusal("That animal is not yours. An animal trainer will sell you one.")
	}
	if err := w.mayChange(); err != nil {
		return err
	}
	animal.delete()
	it := w.newItem(mountKind, 1)
	it.graphic, it.hue, it.fixed = c.kind.MountGraphic, animal.hue, true
	it.details = &Details{Mount: &MountDetails{Kind: c.kind.Name, Body: animal.body}}
	w.putOn(it, p.mobile, uo.LayerMount)
	return nil
}

func (p *Player) requestDismount() error {
	if err := p.world.mayChange(); err != nil {
		return err
	}
	if !p.dismount() {
		return refusal("The shard runs without the table that has your mount, so you cannot get off it now.")
	}
	return nil
}

// dismount reports false, and leaves the rider where they are, if the content lacks the animal.
func (p *Player) dismount() bool {
	it := p.wornOn(uo.LayerMount)
	details := it.detail().Mount
	kind := p.world.config.Content.Creature(details.Kind)
	if kind == nil {
		return false
	}
	p.world.destroy(it)
	animal := p.newPet(kind)
	animal.body, animal.hue = details.Body, it.hue
	animal.settleAt(p.Place)
	return true
}
