package skill_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const caster, foe, otherFoe = 1, 2, 3

type values = miniature.Values

// A forest gathers the behaviours of a test.
type forest struct{ tables cdclient.Tables }

func (f *forest) node(template int32, v values) float32 {
	return miniature.AddBehavior(&f.tables, template, v)
}
func (f *forest) heal(n float32) float32 { return f.node(5, values{"health": n}) }
func (f *forest) trees() *skill.Trees    { return skill.NewTrees(cdclient.New(f.tables, nil)) }

func cast(root float32) skill.Cast {
	return skill.Cast{Behavior: int32(root), Caster: caster, Target: foe}
}

// sized stands for the values of an attack, which come after an alignment and their size.
type sized []any

// bits lays values out as a client does. An int stands for an object's id.
func bits(values ...any) []byte {
	var write func(w *wire.Writer, values []any)
	write = func(w *wire.Writer, values []any) {
		for _, value := range values {
			switch v := value.(type) {
			case bool:
				w.Bit(v)
			case uint8:
				w.U8(v)
			case uint32:
				w.U32LE(v)
			case float32:
				w.F32LE(v)
			case int:
				w.U64LE(uint64(v))
			case sized:
				body := wire.NewWriter(nil, wire.Context{})
				write(body, v)
				w.Align()
				w.U16LE(uint16(body.Pos()))
				write(w, v)
			}
		}
	}
	w := wire.NewWriter(nil, wire.Context{})
	write(w, values)
	data, _ := w.Finish()
	return data
}

type u32 = uint32

func blow(damage u32, more ...any) sized {
	return append(sized{false, false, true, u32(0), damage, false, uint8(1)}, more...)
}

// summary gives each effect as kind:amount>target.
func summary(r skill.Result) string {
	names := map[skill.Kind]string{skill.Damage: "damage", skill.Heal: "heal", skill.Stun: "stun", skill.MaxArmor: "armor"}
	var parts []string
	for _, e := range r.Effects {
		parts = append(parts, fmt.Sprintf("%s:%d>%d", names[e.Kind], e.Amount, e.Target))
	}
	return strings.Join(parts, " ")
}

func TestReadingEachTemplate(t *testing.T) {
	var f forest
	attack := f.node(1, values{
		"min damage": 2, "max damage": 4, "on_success": f.heal(1), "on_fail_armor": f.heal(2), "on_fail_blocked": f.heal(3),
		"on_fail_immune": f.heal(4),
	})
	arc := f.node(2, values{"action": attack, "check_env": 1, "blocked action": f.heal(5), "miss action": f.heal(6), "max targets": 2})
	movement := f.node(6, values{"ground_action": f.heal(1), "jump_action": f.heal(2), "falling_action": f.heal(3)})
	charge := f.node(44, values{"behavior 1": f.heal(1), "value 1": 0.5, "behavior 2": f.heal(2), "value 2": 1})
	either := func(v values) float32 {
		v["action_true"], v["action_false"] = f.heal(1), f.heal(2)
		return f.node(29, v)
	}
	chain := f.node(38, values{"behavior 1": f.heal(1), "behavior 2": f.heal(2)})
	// The chain after a node shows that the node took the right number of bits.
	thenChain := func(node float32) float32 { return f.node(3, values{"behavior 2": node, "behavior 10": chain}) }
	cases := []struct {
		name      string
		root      float32
		bits      []byte
		want, err string
	}{
		{"attack", attack, bits(blow(3)), "damage:3>2 heal:1>2", ""},
		{"too much damage", attack, bits(sized{false, false, true, u32(math.MaxUint32), u32(9), false, uint8(2)}),
			"damage:4>2 heal:2>2", ""},
		{"too little damage", attack, bits(blow(0)), "damage:2>2 heal:1>2", ""},
		{"blocked attack", attack, bits(sized{true}), "heal:3>2", ""},
		{"immune to attack", attack, bits(sized{false, true}), "heal:4>2", ""},
		{"attack with spare bits", thenChain(attack), bits(blow(2, true, true), u32(2)), "damage:2>2 heal:1>2 heal:2>2", ""},
		{"attack past its size", attack, append([]byte{3, 0}, bits(blow(2)...)...), "", "longer than it says"},
		{"attack cut short", attack, bits(blow(3))[:9], "", "cut short"},
		{"unknown child of an attack", thenChain(f.node(1, values{"on_success": f.node(99, nil)})), bits(blow(1, u32(7)), u32(2)),
			"damage:1>2 heal:2>2", "template 99"},
		{"unknown template", thenChain(f.node(99, nil)), bits(u32(2)), "", "template 99"},
		{"arc", arc, bits(true, false, u32(2), foe, otherFoe, blow(2), blow(3)), "damage:2>2 heal:1>2 damage:3>3 heal:1>3", ""},
		{"one target twice", arc, bits(true, false, u32(2), foe, foe, blow(2), blow(2)), "damage:2>2 heal:1>2", ""},
		{"too many targets", arc, bits(true, false, u32(3)), "", "3 targets"},
		{"blocked arc", arc, bits(true, true), "heal:5>2", ""},
		{"missed arc", arc, bits(false, false), "heal:6>2", ""},
		{"picked target", f.node(2, values{"action": chain, "use_picked_target": 1}), bits(u32(2)), "heal:2>2", ""},
		{"area", f.node(7, values{"action": f.heal(1)}), bits(u32(2), otherFoe, caster), "heal:1>3 heal:1>1", ""},
		{"jumping", movement, bits(u32(2)), "heal:2>2", ""},
		{"falling", movement, bits(u32(5)), "heal:3>2", ""},
		{"movement without a child", movement, bits(u32(6)), "heal:1>2", ""},
		{"stun", thenChain(f.node(15, nil)), bits(false, u32(2)), "stun:0>2 heal:2>2", ""},
		{"stun of the caster", thenChain(f.node(15, values{"stun_caster": 1})), bits(u32(2)), "stun:0>1 heal:2>2", ""},
		{"knockback", thenChain(f.node(17, nil)), bits(true, u32(2)), "heal:2>2", ""},
		{"switch", either(values{"imagination": 1}), bits(false), "heal:2>2", ""},
		{"switch by faction", either(values{"isEnemyFaction": 1}), nil, "heal:1>2", ""},
		{"missing link", chain, bits(u32(3)), "", "no link 3"},
		{"interrupt", thenChain(f.node(41, nil)), bits(false, false, true, true, u32(9), false, u32(2)), "heal:2>2", ""},
		{"interrupt of the immune", thenChain(f.node(41, nil)), bits(true, u32(2)), "heal:2>2", ""},
		{"short charge", charge, bits(float32(0.5)), "heal:1>2", ""},
		{"long charge", charge, bits(float32(7)), "heal:2>2", ""},
		{"verify", f.node(54, values{"action": chain}), bits(false, u32(0), false, false, u32(2)), "heal:2>2", ""},
		{"lunge without actions", thenChain(f.node(40, nil)), bits(u32(2)), "heal:2>2", ""},
		{"on the caster", f.node(14, values{"action": f.node(30, values{"armor": 2})}), nil, "armor:2>1", ""},
		{"missing behaviour", 9999, nil, "", "lacks it"},
	}
	trees := f.trees()
	for _, c := range cases {
		result, err := trees.Read(cast(c.root), c.bits)
		if got := summary(result); got != c.want || (err == nil) != (c.err == "") || !strings.Contains(fmt.Sprint(err), c.err) {
			t.Errorf("%s: got %q, %v; want %q, %q", c.name, got, err, c.want, c.err)
		}
	}
}

func onlyPending(t *testing.T, result skill.Result, err error) skill.Pending {
	t.Helper()
	if err != nil || len(result.Pending) != 1 || len(result.Effects) != 0 {
		t.Fatalf("got %+v, %v", result, err)
	}
	return result.Pending[0]
}

func TestAProjectileKeepsTheReachAndDurationThatLedToIt(t *testing.T) {
	var f forest
	f.tables.ObjectSkills = []cdclient.ObjectSkill{{LOT: 50, Skill: 7}}
	f.tables.SkillBehavior = []cdclient.Skill{{ID: 7, Behavior: int32(f.node(7, values{"radius": 5, "action": f.node(15, nil)}))}}
	shot := f.node(4, values{"LOT_ID": 50, "max_distance": 30, "use_mouseposit": 1})
	root := f.node(16, values{"duration": 2, "action": shot})
	trees := f.trees()

	result, err := trees.Read(cast(root), bits(foe, float32(1), float32(2), float32(3), 77))
	pending := onlyPending(t, result, err)
	result, err = trees.Read(pending.Cast, bits(u32(1), otherFoe, false))
	want := []skill.Effect{{Kind: skill.Stun, Target: otherFoe, Duration: 2 * time.Second, Reach: 35}}
	if pending.Carrier != skill.ByProjectile || pending.Projectile != 77 || err != nil || !slices.Equal(result.Effects, want) {
		t.Errorf("%+v gives %+v, %v", pending, result, err)
	}
}

func TestTheSyncOfAMoveCanNameOnlyItsOwnChildren(t *testing.T) {
	var f forest
	own, other := f.heal(1), f.heal(100)
	root := f.node(56, values{"ground_action": own})
	trees := f.trees()
	result, err := trees.Read(cast(root), bits(u32(9)))
	pending := onlyPending(t, result, err)
	if result, err := trees.Read(pending.Cast, bits(u32(own), otherFoe)); pending.Handle != 9 || summary(result) != "heal:1>3" {
		t.Errorf("%+v gives %+v, %v", pending, result, err)
	}
	if result, err := trees.Read(pending.Cast, bits(u32(other), caster)); err == nil || len(result.Effects) > 0 {
		t.Errorf("another behaviour gives %+v, %v", result, err)
	}
}

func TestAnEnemyWritesAHandleAndThenItsBlow(t *testing.T) {
	trees := skill.NewTrees(miniature.Database())
	choices := skill.Choices{
		NewID:  func() lu.ObjectID { return 1<<40 | 9 },
		Strike: func(_ lu.ObjectID, damage int32) skill.Blow { return skill.Blow{Armor: damage} },
	}
	start, _ := trees.Cast(miniature.EnemySkill, caster, foe)
	written, result, err := trees.Write(start, choices)
	pending := onlyPending(t, result, err)
	if _, most := trees.Range(start.Behavior); !slices.Equal(written, bits(u32(9))) || most != 7 ||
		result.Busy != time.Second || pending.Delay != 500*time.Millisecond {
		t.Errorf("it starts with %x and %+v", written, result)
	}
	written, result, err = trees.Write(pending.Cast, choices)
	want := bits(true, u32(1), foe, sized{false, false, true, u32(1), u32(0), false, uint8(2)})
	if err != nil || !slices.Equal(written, want) || summary(result) != "damage:1>2" {
		t.Errorf("it strikes with %x, want %x; %+v, %v", written, want, result, err)
	}
}

func TestTreesWithoutEndAreCutOff(t *testing.T) {
	var f forest
	loop := f.node(14, values{"action": 1})
	wide := f.heal(1)
	for range 30 {
		wide = f.node(3, values{"behavior 1": wide, "behavior 2": wide})
	}
	for _, root := range []float32{loop, wide} {
		written, _, err := f.trees().Write(cast(root), skill.Choices{})
		if written != nil || !strings.Contains(fmt.Sprint(err), "more than") {
			t.Errorf("got %x, %v", written, err)
		}
	}
}

// randomTree makes behaviours of every known template, with children among the earlier ones.
func randomTree(seed uint64) (*skill.Trees, skill.Cast) {
	random := rand.New(rand.NewPCG(seed, 0))
	templates := []int32{1, 1, 2, 3, 3, 4, 5, 6, 7, 14, 15, 16, 17, 18, 29, 38, 40, 41, 43, 44, 52, 54, 56}
	var f forest
	root := f.heal(1)
	for range 12 {
		v := values{"health": 1, "max damage": 3}
		for _, name := range strings.Fields("check_env use_picked_target use_mouseposit stun_caster isEnemyFaction interrupt_block") {
			v[name] = float32(random.IntN(2))
		}
		for _, name := range []string{
			"action", "on_success", "ground_action", "hit_action", "action_true", "behavior 1", "behavior 2",
		} {
			v[name] = max(root-float32(random.IntN(3)), 0)
		}
		root = f.node(templates[random.IntN(len(templates))], v)
	}
	return f.trees(), cast(root)
}

func TestWhatIsWrittenIsReadAlike(t *testing.T) {
	choices := skill.Choices{Targets: func(float32) []lu.ObjectID { return []lu.ObjectID{foe, otherFoe} }}
	for seed := range uint64(500) {
		trees, first := randomTree(seed)
		for queue := []skill.Cast{first}; len(queue) > 0; queue = queue[1:] {
			written, wrote, writeErr := trees.Write(queue[0], choices)
			read, readErr := trees.Read(queue[0], written)
			if err := errors.Join(writeErr, readErr); err != nil || !reflect.DeepEqual(read, wrote) {
				t.Fatalf("seed %d: wrote %+v, and read %+v, %v", seed, wrote, read, err)
			}
			for _, pending := range wrote.Pending {
				queue = append(queue, pending.Cast)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(uint64(1), bits(true, u32(1), foe, blow(1)))
	f.Fuzz(func(t *testing.T, seed uint64, data []byte) {
		trees, c := randomTree(seed)
		_, result, _ := trees.Describe(c, data)
		for _, e := range result.Effects {
			if e.Kind == skill.Damage && (e.Amount < 1 || e.Amount > 3) {
				t.Errorf("got %+v", e)
			}
		}
	})
}
