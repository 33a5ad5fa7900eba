package lu

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/wire"
)

// Each sample is one component alone, as another project writes it. The values are
// that project's, in the order of the wire, as fmt prints them less the brackets.
func TestComponentSamples(t *testing.T) {
	const (
		frame   = "12 13 14 15 16 17 18 true true 19 20 21 true 22 23 24 true 25 26 27 28 29 30 31 true true"
		stats   = "9 10 11 12 13 14 15 true true true 16 17 18 19 true"
		builder = "1152921507960010807 0 1 2 3 4 5 6 7 8 9"
		place   = "0 1 2 3 4 5 true fixed true 6 7 8 0 0.53361946 0 0.8457247 true"
	)
	for _, c := range []struct {
		file string
		set  ComponentSet
		part func(*Components) any
		want string
	}{
		{"ControllablePhysicsConstruction", ComponentSetControllablePhysics, func(c *Components) any { return c.ControllablePhysics },
			"0 true true true 1 2 3 4 5 6 7 true 8 9 true 10 true true 1093664768 true true true " + frame + " false true"},
		{"ControllablePhysicsSerialization", ComponentSetControllablePhysics, func(c *Components) any { return c.ControllablePhysics.Motion },
			frame + " true true"},
		{"SimplePhysicsConstruction", ComponentSetSimplePhysics, func(c *Components) any { return c.SimplePhysics }, "true 3 " + place},
		{"SimplePhysicsSerialization", ComponentSetSimplePhysics, func(c *Components) any { return c.SimplePhysics }, "false 0 " + place},
		{"DestroyableSerialization", ComponentSetDestroyable, func(c *Components) any { return c.Destroyable.Stats.Value },
			stats + " false false false 0 false"},
		{"InventoryConstruction", ComponentSetInventory, func(c *Components) any { return c.Inventory.Models.Value }, "6 7 8 9 10 11 12 13"},
		{"ScriptConstruction", ComponentSetScript, func(c *Components) any { return c.ScriptVariables.Value.Entries[0].Value() }, "100"},
		{"SkillConstruction", ComponentSetSkills, func(c *Components) any { return c.Skills.Value }, "0 1 2 3 4 5 6 7 8 9 10 true 11 12 13"},
		{"BaseCombatAiConstruction", ComponentSetCombatAI, func(c *Components) any { return c.CombatAI }, "idle 0 true"},
		{"VendorConstruction", ComponentSetVendor, func(c *Components) any { return c.Vendor }, "true true true"},
		{"FxConstruction", ComponentSetRender, func(c *Components) any { return c.Effects }, "effect_name 1 effect_type 2 3"},
		{"RigidBodyPhantomPhysicsConstruction", ComponentSetRigidPhantom, func(c *Components) any { return c.RigidPhantom.Value },
			"6 7 8 0 0.53361946 0 0.8457247"},
		{"PhantomPhysicsConstruction", ComponentSetPhantom, func(c *Components) any { return c.Phantom },
			"0 1 2 -0.703031 0.07643375 0.07637292 0.7029029 true push 35 3 4 true 5 6 7 true true true"},
		{"PetConstruction", ComponentSetPet, func(c *Components) any { return c.Pet.Value },
			"4 go_to_object 1152921510209247111 true 1152921510209247112 true 2 steve TesterGxxxxxxx true"},
		{"ItemConstruction", ComponentSetItem, func(c *Components) any { return c.Item.Value },
			"1152921507960010807 1 description true"},
		{"MovingPlatformConstruction", ComponentSetPlatform,
			func(c *Components) any { return []any{c.Platform.Change.Value, c.Platform.First.AlongPath.Value} },
			"path 1 true true 9 2 true true 34.56 7 8 9 10 11 12 13"},
		{"SwitchConstruction", ComponentSetSwitch, func(c *Components) any { return c.SwitchOn }, "true"},
		{"DonationVendorConstruction", ComponentSetDonationVendor, func(c *Components) any { return c.Donations.Value }, "0.25 5 15"},
		{"AchievementVendorConstruction", ComponentSetVendor, func(c *Components) any { return c.Vendor }, "true true true"},
		{"BouncerConstruction", ComponentSetBouncer, func(c *Components) any { return c.BouncerOn }, "true true"},
		{"ScriptedActivityConstruction", ComponentSetActivity, func(c *Components) any { return c.Activity.Value }, builder},
		{"LupExhibitConstruction", ComponentSetExhibit, func(c *Components) any { return c.Exhibit.Value }, "9461"},
	} {
		var components Components
		constructing := strings.HasSuffix(c.file, "Construction")
		checkSample(t, c.file, c.want, func(r *wire.Reader, w *wire.Writer) any {
			components.read(r, c.set, constructing)
			components.write(w, c.set, constructing)
			return c.part(&components)
		})
	}

	checkSample(t, "DestroyableConstruction", "0 1 2 3 4 5 6 7 8 true "+stats+" true true true 20 true true true true",
		constructed[Destroyable])
	checkSample(t, "QuickbuildConstruction", builder+" true open true true 10 11 12 true 13 14 15 true true",
		constructed[Quickbuild])
	checkSample(t, "BuffConstruction", "0 1 true 255 true true 2 3 4 5 true 255 true true 6 7", func(r *wire.Reader, w *wire.Writer) any {
		var buffs [2]Buff // the one buff, and the one immunity
		for i := range buffs {
			w.Bit(r.Bit("present"))
			w.U32LE(r.U32LE("count"))
			buffs[i].read(r)
			buffs[i].write(w)
		}
		return buffs
	})
	checkSample(t, "CharacterConstruction", "1 true 2 true 3 true 4 true 5 6 7 8 9 10 11 12 13 14 15 16 true "+
		"17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 arriving 1;2;3 "+
		"true true 44 true 45 true 1 true 46 guild true 0 true", constructed[Character])
	checkSample(t, "PossessionControlConstruction", "0 true 1", optional[Possession])
	checkSample(t, "PlayerForcedMovementConstruction", "true true", optional[ForcedMovement])
}

// constructed copies a component as a construction has it.
func constructed[T any, P interface {
	*T
	read(*wire.Reader, bool)
	write(*wire.Writer, bool)
}](r *wire.Reader, w *wire.Writer) any {
	var component T
	P(&component).read(r, true)
	P(&component).write(w, true)
	return component
}

// optional copies a component that is there, with the flag that says so.
func optional[T any, P interface {
	*T
	read(*wire.Reader)
	write(*wire.Writer)
}](r *wire.Reader, w *wire.Writer) any {
	var component T
	w.Bit(r.Bit("present"))
	P(&component).read(r)
	P(&component).write(w)
	return component
}

func checkSample(t *testing.T, name, want string, readAndWrite func(*wire.Reader, *wire.Writer) any) {
	t.Run(name, func(t *testing.T) {
		data, err := os.ReadFile(vectors.Path(t, "data/lu_packets/raknet/client/replica/"+name+".bin"))
		if err != nil {
			t.Fatal(err)
		}
		rewrite := func(data []byte) []byte {
			r, w := wire.NewReader(data, wire.Context{}), wire.NewWriter(nil, wire.Context{})
			got := strings.NewReplacer("{", "", "}", "", "[", "", "]", "").Replace(fmt.Sprint(readAndWrite(r, w)))
			written, err := w.Finish()
			if err := errors.Join(r.Err(), err); err != nil || got != want || r.More() {
				t.Errorf("read as\n%s (%v, %d bits left), want\n%s", got, err, r.Left(), want)
			}
			return written
		}
		written := rewrite(data)
		if name == "InventoryConstruction" || name == "ScriptConstruction" {
			rewrite(written) // these hold zlib streams, which differ between compressors
		} else if !bytes.Equal(written, data) {
			t.Errorf("written as\n%x, want\n%x", written, data)
		}
	})
}
