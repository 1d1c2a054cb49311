package files

import (
	"path/filepath"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
)

// node is what steps that have not run will do at one path. Nodes form a tree
// by real path, so a change is seen through every root that reaches it.
type node struct {
	// replaced hides what the disk has at this path. In its place is what the
	// disk has at origin, or text, or else nothing.
	replaced bool
	origin   place
	text     *string
	// folder is set where a step needs a folder, and creates one if there is none.
	folder bool
	// touched is set where a tool may change the file in a way that is not known.
	touched  bool
	children map[string]*node
	spelled  spellings
}

func (n *node) child(name string) *node {
	if n == nil {
		return nil
	}
	return n.children[name]
}

func (n *node) set(name string, child *node) {
	if n.children == nil {
		n.children, n.spelled = map[string]*node{}, spellings{}
	}
	n.children[name] = child
	n.spelled.add(name)
}

func (n *node) clone() *node {
	if n == nil {
		return &node{}
	}
	twin := *n
	twin.children = nil
	for name, child := range n.children {
		twin.set(name, child.clone())
	}
	return &twin
}

// descend returns the node of a name in n, and its source, given that of n.
func (n *node) descend(source place, name string) (*node, place) {
	child := n.child(name)
	switch {
	case child != nil && child.replaced:
		return child, child.origin
	case source == place{}:
		return child, source
	}
	return child, source.child(name)
}

func components(path string) []string {
	if path == "." {
		return nil
	}
	return strings.FieldsFunc(filepath.ToSlash(path), func(r rune) bool { return r == '/' })
}

// trace returns p's node, and where on the disk its content is now, if anywhere.
func (v *view) trace(p place) (n *node, source place, err error) {
	if v.top.children == nil {
		return nil, p, nil
	}
	n, source = &v.top, place{p.root, "."}
	for _, name := range components(p.root.real) {
		n = n.child(name)
	}
	at := source
	for _, name := range components(p.path) {
		if n != nil && n.text != nil {
			return nil, source, at.notFolder()
		}
		n, source = n.descend(source, name)
		at = at.child(name)
	}
	return n, source, nil
}

// reach returns p's node, adding those on the way to it.
func (v *view) reach(p place, folders bool) *node {
	n := &v.top
	for _, name := range components(p.real()) {
		if n.child(name) == nil {
			n.set(name, &node{})
		}
		n = n.child(name)
		n.folder = n.folder || folders
	}
	return n
}

func (v *view) replace(p place, n *node) {
	n.replaced = true
	v.reach(p.parent(), true).set(p.name(), n)
}

// absorb lays a step over the view.
func (v *view) absorb(step adapter.Planned) {
	c, err := v.decodeChange(step.Step)
	if err != nil {
		return // another adapter's step
	}
	switch c.Op {
	case opWrite, opEdit:
		// An edit that no longer applies is drift at its own recheck.
		if text, err := v.newText(c, step.Params); err == nil {
			v.replace(c.Path, &node{text: &text})
		}
	case opMove, opCopy:
		n, source, _ := v.trace(c.Path)
		if c.Op == opCopy || n == nil {
			n = n.clone()
		}
		n.origin = source
		if c.Op == opMove {
			v.replace(c.Path, &node{})
		}
		v.replace(c.To, n)
	case opDelete:
		v.replace(c.Path, &node{})
	case opRestore:
		v.replace(c.Path, &node{origin: v.itemPlace(c.Item)})
	case opTool:
		for _, file := range c.Touched {
			v.reach(file.Path, false).touched = true
			v.reserved += file.Keep.Counted()
		}
	}
	for _, folder := range c.Path.above(c.Prune) {
		v.replace(folder, &node{})
	}
	v.reserved += c.Keep.Counted()
}

// above returns up to n of the folders that p is in, nearest first, and never its root.
func (p place) above(n int) (folders []place) {
	for p = p.parent(); len(folders) < n && p.path != "."; p = p.parent() {
		folders = append(folders, p)
	}
	return folders
}
