package skill

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/protocol/lu"
)

// Trees are the behaviours of a database. They never change, so any goroutine may use them.
type Trees struct {
	db    *cdclient.Database
	nodes map[int32]node
}

// NewTrees indexes the behaviours.
func NewTrees(db *cdclient.Database) *Trees {
	t := &Trees{db: db, nodes: make(map[int32]node, len(db.Behaviors()))}
	for _, row := range db.Behaviors() {
		t.nodes[row.ID] = node{row, db.BehaviorParameters(row.ID)}
	}
	return t
}

// Cast returns the start of a skill, if the database has it.
func (t *Trees) Cast(skill int32, caster, target lu.ObjectID) (Cast, bool) {
	row, found := t.db.Skill(skill)
	return Cast{Behavior: row.Behavior, Caster: caster, Target: target}, found
}

// Range returns between what distances an enemy uses a tree. Both are 0 if it does not say.
func (t *Trees) Range(behavior int32) (least, most float32) {
	root := t.nodes[behavior]
	return root.value("min range"), root.value("max range")
}

// UnknownTemplates counts the behaviours of each template whose layout is not known.
func (t *Trees) UnknownTemplates() map[int32]int {
	counts := make(map[int32]int)
	for _, n := range t.nodes {
		if layoutOf(n.Template) == nil {
			counts[n.Template]++
		}
	}
	return counts
}

// A node is one behaviour. It has few parameters, so they are searched in turn.
type node struct {
	cdclient.Behavior
	parameters []cdclient.BehaviorParameter
}

func (n node) lookup(name string) (value float32, found bool) {
	for _, p := range n.parameters {
		if p.Name == name {
			return p.Value, true
		}
	}
	return 0, false
}

func (n node) value(name string) float32 {
	value, _ := n.lookup(name)
	return value
}

func (n node) is(name string) bool { return n.value(name) != 0 }

// int returns a whole number, such as a child's id. The table holds those as floats too.
func (n node) int(name string) int32 { return whole(n.value(name)) }

func whole(value float32) int32 {
	const exact = 1 << 24 // A float32 holds every whole number up to here.
	return int32(min(max(value, -exact), exact))
}

func (n node) seconds(name string) time.Duration {
	const day = 24 * 60 * 60
	return time.Duration(float64(min(max(n.value(name), 0), day)) * float64(time.Second)).Round(time.Millisecond)
}

// count returns a number of repeats, which is at least one.
func (n node) count(name string) int { return min(max(int(n.int(name)), 1), maxRepeats) }

// numbers returns each k for which the node has "behavior k", in order.
func (n node) numbers() (numbers []int) {
	for _, p := range n.parameters {
		if digits, ok := strings.CutPrefix(p.Name, "behavior "); ok {
			if k, err := strconv.Atoi(digits); err == nil {
				numbers = append(numbers, k)
			}
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

func (n node) numbered(k int) int32 { return n.int("behavior " + strconv.Itoa(k)) }

// actions returns the children that have "action" as a word of their names, such as
// hit_action_enemy, in the table's order.
func (n node) actions() (children []int32) {
	for _, p := range n.parameters {
		if slices.Contains(strings.Split(p.Name, "_"), "action") && whole(p.Value) > 0 {
			children = append(children, whole(p.Value))
		}
	}
	return children
}
