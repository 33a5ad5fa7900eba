package lu_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const vendorSet = lu.ComponentSetSimplePhysics | lu.ComponentSetVendor | lu.ComponentSetRender

// The family's flag; 0 0 0 for simple physics; and 1 1 0 for the vendor.
const vendorUpdate = "27 0500 0c"

func TestUpdateOfANonPlayerNeedsItsConstruction(t *testing.T) {
	ctx := wire.Context{From: wire.Server, Session: new(wire.Session)}
	_, err := lu.Decode(unhex(t, vendorUpdate), ctx)
	wantFailure(t, err, wire.ErrShort, "player.physics.motion.frame.position.x")

	decode(t, encode(t, &lu.ReplicaConstruction{NetworkID: 5, LOT: 1867}, ctx), ctx)
	update := decode(t, unhex(t, vendorUpdate), ctx).(*lu.ReplicaSerialization)
	var components lu.Components
	if err := components.Unpack(update.UnknownComponents, vendorSet, false); err != nil {
		t.Fatal(err)
	}
	if want := wire.Some(lu.Vendor{HasCoinItems: true}); update.LOT != 1867 || components.Vendor != want {
		t.Errorf("got LOT %d and %+v", update.LOT, components.Vendor)
	}
	if got := encode(t, update, fromServer); !bytes.Equal(got, unhex(t, vendorUpdate)) {
		t.Errorf("without a session it is written as %x", got)
	}
	if m := engines.Compare(t, unhex(t, vendorUpdate), ctx); m.Err != nil {
		t.Errorf("the run-time decoder gives %v", m.Err)
	}

	// A network id is free for another object once the first is gone.
	decode(t, unhex(t, "25 0500"), ctx)
	decode(t, encode(t, &lu.ReplicaConstruction{NetworkID: 5, LOT: lu.PlayerLOT}, ctx), ctx)
	if m := decode(t, unhex(t, "27 0500 0088 0000 0000"), ctx).(*lu.ReplicaSerialization); m.Player.Level.Value != 16 {
		t.Errorf("the player's update is read as %+v", m)
	}
}

// bits turns ones and zeros into bytes.
func bits(digits string) wire.Bits {
	digits = strings.ReplaceAll(digits, " ", "")
	b := wire.Bits{Data: make([]byte, (len(digits)+7)/8), Len: len(digits)}
	for i, digit := range digits {
		b.Data[i/8] |= byte(digit-'0') << (7 - i%8)
	}
	return b
}

// replica encodes the construction or an update of an object that is no player.
func replica(t *testing.T, constructing bool, set lu.ComponentSet, known lu.Components, unknown wire.Bits) []byte {
	if constructing {
		return encode(t, &lu.ReplicaConstruction{ComponentSet: set, Components: known, UnknownComponents: unknown}, fromServer)
	}
	return encode(t, &lu.ReplicaSerialization{ComponentSet: set, Components: known, UnknownComponents: unknown}, fromServer)
}

func TestComponentsComeInOrder(t *testing.T) {
	const all = lu.ComponentSet(0x1ff)
	zero, five := strings.Repeat("0", 32), "00000101"+strings.Repeat("0", 24)
	components := lu.Components{
		SimplePhysics: lu.SimplePhysics{MotionType: wire.Some(lu.MotionTypeFixed)},
		Destroyable:   lu.Destroyable{Threatened: wire.Some(true)},
		Inventory:     lu.Inventory{Items: wire.Some([]lu.WornItem(nil))},
		CombatAI:      wire.Some(lu.CombatAI{Target: 5}),
		Vendor:        wire.Some(lu.Vendor{HasCoinItems: true}),
	}
	for constructing, parts := range map[bool][]string{
		true:  {"000000", "0" + zero + "01" + five + "0", "00 0011", "1" + zero + "0", "0", "0", "1" + zero + five + zero, "110", zero},
		false: {"0000", "01" + five + "0", "011", "1" + zero + "0", "1" + zero + five + zero, "110"},
	} {
		want := bits(strings.Join(parts, ""))
		written := replica(t, constructing, all, components, wire.Bits{})
		if want := replica(t, constructing, 0, lu.Components{}, want); !bytes.Equal(written, want) {
			t.Errorf("constructing=%t: written as %x, want %x", constructing, written, want)
		}
		var got lu.Components
		if err := got.Unpack(want, all, constructing); err != nil || !reflect.DeepEqual(got, components) {
			t.Errorf("constructing=%t: unpacked as %+v, %v", constructing, got, err)
		}
	}
}

func TestDestroyableIsWrittenOnceInThePlaceThatTheSetGivesIt(t *testing.T) {
	const destroyable, id, quickbuild, on = "011", "00000101 00000000", "00", "1"
	for set, want := range map[lu.ComponentSet]string{
		lu.ComponentSetDestroyable | lu.ComponentSetCollectible: destroyable + id + on,
		lu.ComponentSetCollectible | lu.ComponentSetQuickbuild:  destroyable + id + quickbuild + on,
		lu.ComponentSetQuickbuild | lu.ComponentSetSmashable:    destroyable + quickbuild + on,
		lu.ComponentSetSmashable:                                on + destroyable,
	} {
		set |= lu.ComponentSetSwitch | lu.ComponentSetTrigger
		components := lu.Components{CollectibleID: 5, SwitchOn: true}
		components.DestroyableIn(set).Threatened = wire.Some(true)
		got := replica(t, false, set, components, wire.Bits{})
		if want := replica(t, false, 0, lu.Components{}, bits(want+"0")); !bytes.Equal(got, want) {
			t.Errorf("%v: written as %x, want %x", set, got, want)
		}
	}
}

func TestComponentsCutShort(t *testing.T) {
	var components lu.Components
	wantFailure(t, components.Unpack(bits("001 00000"), vendorSet, false), wire.ErrShort, "simple_physics.placement.position.x")
	wantFailure(t, components.Unpack(bits("000 11"), vendorSet, false), wire.ErrShort, "components")
}

func FuzzComponents(f *testing.F) {
	f.Add([]byte{0x18}, uint32(vendorSet), false)
	f.Add(make([]byte, 32), uint32(0xffffff), true)
	f.Fuzz(func(t *testing.T, data []byte, members uint32, constructing bool) {
		var components lu.Components
		set := lu.ComponentSet(members)
		if components.Unpack(wire.Bits{Data: data, Len: len(data) * 8}, set, constructing) != nil {
			return
		}
		replica(t, constructing, set, components, wire.Bits{}) // What was read can be written.
	})
}
