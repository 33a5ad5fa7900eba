package filter

import (
	"slices"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
)

// eachItem calls visit with each item of a list. During the call the list holds that item alone.
func eachItem(list *dynamic.Node, visit func(*dynamic.Node)) {
	items := list.Children
	for i, item := range items {
		list.Children = items[i : i+1]
		visit(item)
	}
	list.Children = items
}

// eachMessage calls visit with a message and with each that it carries, as [eachItem] does.
func eachMessage(n *dynamic.Node, visit func(*dynamic.Node)) {
	if n.Kind == dynamic.Nested {
		visit(n)
	}
	if n.Kind == dynamic.List {
		eachItem(n, func(item *dynamic.Node) { eachMessage(item, visit) })
		return
	}
	for _, child := range n.Children {
		eachMessage(child, visit)
	}
}

// eachBelow follows a path. Without an index it goes through a list as [eachItem] does.
func eachBelow(n *dynamic.Node, path []step, visit func(*dynamic.Node)) {
	switch {
	case n == nil:
	case n.Kind == dynamic.List && len(path) > 0 && path[0].name == "":
		if path[0].index < len(n.Children) {
			eachBelow(n.Children[path[0].index], path[1:], visit)
		}
	case n.Kind == dynamic.List:
		eachItem(n, func(item *dynamic.Node) { eachBelow(item, path, visit) })
	case len(path) == 0:
		visit(n)
	default:
		eachBelow(n.Field(path[0].name), path[1:], visit)
	}
}

// RemoveCarried is for a selected message that has a list of others, and is loaded into a
// [traffic.Scratch]. If the filter selects it for the sake of some of those and not of all, it
// takes them out of the tree and reports true.
func (f *Filter) RemoveCarried(m *traffic.Message) bool {
	for _, list := range m.Tree().Root.Children {
		if list.Kind != dynamic.List || len(list.Children) == 0 || list.Children[0].Kind != dynamic.Nested {
			continue
		}
		var kept []*dynamic.Node
		eachItem(list, func(item *dynamic.Node) {
			if !f.Match(m) {
				kept = append(kept, item)
			}
		})
		if kept != nil && !slices.Equal(kept, list.Children) {
			list.Children = kept
			return true
		}
	}
	return false
}
