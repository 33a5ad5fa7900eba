package server

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/server/db"
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/world"
	"github.com/retrowire/retrowire/protocol/uo"
)

// This file converts between the world's records and the rows of the tables.

func placeOf(number, x, y, z int64) world.Place {
	return world.Place{Map: uo.Map(number), Point: terrain.Point{X: int(x), Y: int(y), Z: int(z)}}
}

func columnsOf(at world.Place) (number, x, y, z int64) {
	return int64(at.Map), int64(at.X), int64(at.Y), int64(at.Z)
}

// byteAt reads 0 past the end of a blob, which is empty in a character of the first release.
func byteAt(blob []byte, i int) byte {
	if i < len(blob) {
		return blob[i]
	}
	return 0
}

func characterOf(row db.UoCharacter) world.Character {
	c := world.Character{
		Serial: uo.Serial(row.Serial), Account: row.AccountID, Slot: int(row.Slot), Name: row.Name,
		Profession: int(row.Profession), Outfitted: row.Outfitted,
		Look: world.Look{
			Race: uo.Race(row.Race), Female: row.Female, SkinHue: uint16(row.SkinHue),
			HairStyle: uint16(row.HairStyle), HairHue: uint16(row.HairHue),
			BeardStyle: uint16(row.BeardStyle), BeardHue: uint16(row.BeardHue),
			ShirtHue: uint16(row.ShirtHue), TrousersHue: uint16(row.TrousersHue),
		},
		Stats: [...]uint8{uint8(row.Strength), uint8(row.Dexterity), uint8(row.Intelligence)},
		Place: placeOf(row.Map, row.X, row.Y, row.Z), Facing: uo.Direction(row.Facing),
		Dead: row.Dead, Murders: int(row.Murders), LastMurder: time.Unix(row.LastMurder, 0),
		Notoriety: uo.Notoriety(row.Notoriety), Speed: uo.SpeedMode(row.SpeedMode),
	}
	if row.Stranded {
		c.Stranded = new(placeOf(row.StrandedMap, row.StrandedX, row.StrandedY, row.StrandedZ))
	}
	for stat := range c.StatLocks {
		c.StatLocks[stat] = uo.StatLock(byteAt(row.StatLocks, stat))
	}
	for id := range c.Skills {
		c.Skills[id] = 10*uint16(byteAt(row.Skills, id)) + uint16(byteAt(row.SkillTenths, id))
		c.SkillLocks[id] = uo.SkillLock(byteAt(row.SkillLocks, id))
	}
	return c
}

func newCharacterRow(c *world.Character) db.InsertCharacterParams {
	l := &c.Look
	return db.InsertCharacterParams{
		AccountID: c.Account, Slot: int64(c.Slot), Name: c.Name, NameKey: strings.ToLower(c.Name),
		Profession: int64(c.Profession), Race: int64(l.Race), Female: l.Female, SkinHue: int64(l.SkinHue),
		HairStyle: int64(l.HairStyle), HairHue: int64(l.HairHue),
		BeardStyle: int64(l.BeardStyle), BeardHue: int64(l.BeardHue),
		ShirtHue: int64(l.ShirtHue), TrousersHue: int64(l.TrousersHue),
	}
}

func moveRow(m world.Move) db.MoveCharacterParams {
	row := db.MoveCharacterParams{Serial: int64(m.Serial), Facing: int64(m.Facing)}
	row.Map, row.X, row.Y, row.Z = columnsOf(m.Place)
	return row
}

func characterRow(c *world.Character) db.UpdateCharacterParams {
	row := db.UpdateCharacterParams{
		Serial: int64(c.Serial), Outfitted: c.Outfitted, Facing: int64(c.Facing),
		Strength:     int64(c.Stats[uo.StatStrength]),
		Dexterity:    int64(c.Stats[uo.StatDexterity]),
		Intelligence: int64(c.Stats[uo.StatIntelligence]),
		StatLocks:    make([]byte, len(c.StatLocks)),
		Skills:       make([]byte, world.SkillCount),
		SkillTenths:  make([]byte, world.SkillCount),
		SkillLocks:   make([]byte, world.SkillCount),
		Dead:         c.Dead, Murders: int64(c.Murders), LastMurder: max(c.LastMurder.Unix(), 0),
		Notoriety: int64(c.Notoriety), SpeedMode: int64(c.Speed),
	}
	row.Map, row.X, row.Y, row.Z = columnsOf(c.Place)
	if c.Stranded != nil {
		row.Stranded = true
		row.StrandedMap, row.StrandedX, row.StrandedY, row.StrandedZ = columnsOf(*c.Stranded)
	}
	for stat, lock := range c.StatLocks {
		row.StatLocks[stat] = byte(lock)
	}
	for id, tenths := range c.Skills {
		row.Skills[id], row.SkillTenths[id] = byte(tenths/10), byte(tenths%10)
		row.SkillLocks[id] = byte(c.SkillLocks[id])
	}
	return row
}

func creatureOf(row db.UoCreature) world.CreatureRecord {
	return world.CreatureRecord{
		Serial: uo.Serial(row.Serial), Kind: row.Kind, Body: uint16(row.Body), Hue: uint16(row.Hue),
		Owner: uo.Serial(row.Owner), Place: placeOf(row.Map, row.X, row.Y, row.Z),
	}
}

func creatureRow(c world.CreatureRecord) db.SaveCreatureParams {
	row := db.SaveCreatureParams{
		Serial: int64(c.Serial), Kind: c.Kind, Body: int64(c.Body), Hue: int64(c.Hue), Owner: int64(c.Owner),
	}
	row.Map, row.X, row.Y, row.Z = columnsOf(c.Place)
	return row
}

func itemOf(row db.UoItem) (item world.ItemRecord, err error) {
	item = world.ItemRecord{
		Serial: uo.Serial(row.Serial), Kind: row.Kind, Graphic: uint16(row.Graphic), Hue: uint16(row.Hue),
		Amount: int(row.Amount), Parent: uo.Serial(row.Parent), Layer: uo.Layer(row.Layer),
		Place: placeOf(row.Map, row.X, row.Y, row.Z), Fixed: row.Fixed, Starting: row.Starting,
	}
	if row.Details != "" {
		item.Details = new(world.Details)
		err = json.Unmarshal([]byte(row.Details), item.Details)
	}
	return item, err
}

func itemRow(item world.ItemRecord) db.SaveItemParams {
	row := db.SaveItemParams{
		Serial: int64(item.Serial), Kind: item.Kind, Graphic: int64(item.Graphic), Hue: int64(item.Hue),
		Amount: int64(item.Amount), Parent: int64(item.Parent), Layer: int64(item.Layer),
		Fixed: item.Fixed, Starting: item.Starting,
	}
	row.Map, row.X, row.Y, row.Z = columnsOf(item.Place)
	if item.Details != nil {
		details, _ := json.Marshal(item.Details) // It holds only numbers and strings.
		row.Details = string(details)
	}
	return row
}
