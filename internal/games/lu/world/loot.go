package world

import (
	"errors"
	"math"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/world/geometry"
	"github.com/retrowire/retrowire/protocol/lu"
)

const (
	// maxDrops is how many items lie about for one player. Past that the oldest is void.
	maxDrops = 512
	// maxDraws bounds what one row of a loot matrix gives.
	maxDraws = 100
	// scatter is how far from its source a drop lands.
	scatter = 4
	// factionTokenLOT stands for the token of the player's own faction.
	factionTokenLOT lu.LOT = 13763
)

// factionTokens are the tokens of the four factions, by the mission that joins each.
var factionTokens = [...]struct {
	mission int32
	token   lu.LOT
}{{545, 8318}, {556, 8321}, {567, 8319}, {578, 8320}}

// A drop is an item on the ground. No object stands for it, and only its owners see it.
type drop struct {
	id     lu.ObjectID
	lot    lu.LOT
	owners []*Player // more than one if it is free for a team
	taken  bool
}

// dropLoot scatters what a loot matrix and a row of coins give, for the player and their team.
func (p *Player) dropLoot(from *object, matrix, coinsIndex, level int32) {
	in, files, team := p.instance, p.world.files, p.teammates()
	for _, row := range files.LootMatrix(matrix) {
		if in.timers.Rand.Float32() >= row.Chance {
			continue
		}
		for range min(in.between(row.MinToDrop, row.MaxToDrop), maxDraws) {
			if loot, drawn := in.drawLoot(row); drawn {
				p.shareLoot(from, loot, team)
			}
		}
	}
	if row, found := files.Coins(coinsIndex, level); found {
		coins, members := max(in.between(row.Min, row.Max), 0), int32(len(team))
		for i, member := range team {
			member.dropCoins(from.id, from.position(), (coins+int32(i))/members) // The shares add up to the whole.
		}
	}
}

// drawLoot rolls for a rarity, and picks evenly among the table's items of that rarity, or
// else of the next lower one that has any.
func (in *instance) drawLoot(row cdclient.LootMatrix) (drawn cdclient.Loot, found bool) {
	files, random := in.world.files, in.timers.Rand
	roll, rolled := random.Float32(), cdclient.Rarity{RollUpTo: math.MaxFloat32, Rarity: math.MaxInt32}
	for _, rarity := range files.RarityTable(row.RarityTable) {
		if rarity.RollUpTo >= roll && rarity.RollUpTo < rolled.RollUpTo {
			rolled = rarity
		}
	}
	best, candidates := int32(math.MinInt32), 0
	for _, loot := range files.LootTable(row.LootTable) {
		item, _ := files.Item(loot.Item)
		if item.Rarity > rolled.Rarity || item.Rarity < best {
			continue
		}
		if item.Rarity > best {
			best, candidates = item.Rarity, 0
		}
		candidates++
		if random.IntN(candidates) == 0 {
			drawn = loot
		}
	}
	return drawn, candidates > 0
}

// shareLoot drops one item. What depends on the player, and a powerup, drops for each of a team.
func (p *Player) shareLoot(from *object, loot cdclient.Loot, team []*Player) {
	object, _ := p.world.files.Object(loot.Item)
	if !loot.MissionDrop && loot.Item != factionTokenLOT && !object.IsPowerup() {
		p.instance.dropItem(from, loot.Item, p.lootOwners(team)...)
		return
	}
	for _, member := range team {
		lot := loot.Item
		if lot == factionTokenLOT {
			lot = member.factionToken()
		}
		if lot != 0 && (!loot.MissionDrop || member.needsItem(lot)) {
			p.instance.dropItem(from, lot, member)
		}
	}
}

// factionToken returns 0 for a player who has joined no faction.
func (ch *Character) factionToken() lu.LOT {
	for _, faction := range factionTokens {
		if ch.Missions[faction.mission].timesCompleted() > 0 {
			return faction.token
		}
	}
	return 0
}

func (in *instance) dropItem(from *object, lot lu.LOT, owners ...*Player) {
	d := &drop{id: in.newTransientID(), lot: lot, owners: owners}
	m := in.dropMessage(from.id, from.position())
	m.Item, m.LootID = lot, d.id
	for _, p := range owners {
		p.drops = append(p.drops[max(len(p.drops)+1-maxDrops, 0):], d)
		m.Subject, m.Owner = p.ID, p.ID
		p.sendNow(m)
	}
}

// dropCoins scatters coins for the player alone.
func (p *Player) dropCoins(source lu.ObjectID, at lu.Vec3, n int32) {
	if n > 0 {
		p.droppedCoins += int64(n)
		m := p.instance.dropMessage(source, at)
		m.Subject, m.Owner, m.Currency, m.Item, m.LootID = p.ID, p.ID, n, lu.NoLOT, p.instance.newTransientID()
		p.sendNow(m)
	}
}

func (in *instance) dropMessage(source lu.ObjectID, at lu.Vec3) *lu.DropClientLoot {
	sin, cos := math.Sincos(2 * math.Pi * in.timers.Rand.Float64())
	lands := geometry.Add(at, lu.Vec3{X: float32(scatter * sin), Z: float32(scatter * cos)})
	return &lu.DropClientLoot{UsePosition: true, FinalPosition: lands, Source: source, SpawnPosition: at}
}

func (p *Player) pickUpItem(m *lu.PickupItem) error {
	i := slices.IndexFunc(p.drops, func(d *drop) bool { return d.id == m.LootID })
	switch {
	case i < 0 || p.drops[i].taken:
		return errors.New("no such item lies about for the player")
	case p.dead:
		return errDead
	}
	d := p.drops[i]
	if object, _ := p.world.files.Object(d.lot); object.IsPowerup() {
		p.usePowerup(d.lot)
	} else if err := p.keepDrop(d.lot); err != nil {
		return err
	}
	d.taken, p.drops = true, slices.Delete(p.drops, i, i+1)
	for _, owner := range d.owners {
		if owner != p && owner.isPresent() {
			owner.sendNow(&lu.TeamPickupItem{Subject: d.id, LootID: d.id, LootOwnerID: p.ID})
		}
	}
	return nil
}

func (p *Player) keepDrop(lot lu.LOT) error {
	kind := p.world.kindOf(lot)
	err := p.transact(func() error {
		if kind.Type == brickType {
			p.count(lu.StatisticBricksCollected, 1)
		}
		return p.addItem(Item{LOT: lot, Count: 1}, lu.LootSourcePickup)
	})
	if errors.Is(err, errBagFull) {
		p.tell(&lu.NotifyNotEnoughInvSpace{SlotsNeeded: 1, Bag: kind.bag()})
	}
	return err
}

func (p *Player) usePowerup(lot lu.LOT) {
	for _, s := range p.world.files.ObjectSkills(lot) {
		p.receiveSkill(s.Skill, nil)
		p.raise(event{kind: powerupTask, target: s.Skill})
	}
}
