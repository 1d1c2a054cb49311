package oracle

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// layers are in the order in which a request passes through them.
var layers = [...]struct{ name, label string }{
	{"transport", "Ways in"},
	{"kernel", "Kernel"},
	{"authority", "Authorities"},
	{"storage", "Storage"},
	{"adapter", "Adapters"},
	{"provider", "Providers"},
}

// topology lists the components, their links and their readiness.
func topology(in *Inquiry) part {
	nodes := components(in)
	var down []string
	for i := range nodes {
		n := &nodes[i]
		if n.Problem != "" {
			down = append(down, n.Name)
		}
	}
	found := faults(in)
	lead := "All " + strconv.Itoa(len(nodes)) + " components are ready."
	if len(found) > 0 {
		lead = alarm(found) + " The " + strconv.Itoa(len(nodes)) + " components themselves are up."
	}
	if len(down) > 0 {
		lead = strconv.Itoa(len(down)) + " of " + strconv.Itoa(len(nodes)) + " components " +
			agree(len(down), "is", "are") + " not ready: " + some(down[:min(len(down), 5)], len(down)) + "."
	}

	drawing := card.NewReport(card.KindTopology, "Topology",
		"A question stops at the core. An action passes Rubick, Lich if it is gated, and Meepo before an adapter runs it; Zeus records each step.",
		card.Section{Rows: layerRows(nodes)})
	drawing.Nodes = nodes
	readiness := card.NewReport(card.KindReadiness, "Readiness", verdict(in, found),
		card.Section{Title: "Needs attention", Rows: findingRows(found)},
		card.Section{Title: "Now", Rows: []card.Row{
			hostRow(in), {Label: "Version", Value: in.Host.Version}, listenerRow(&in.Host),
			registryRow(&in.Registry), evidenceRow(&in.Log),
		}})
	return part{
		subject: "topology",
		lead:    lead,
		cards:   []card.Card{drawing, readiness},
		next:    []card.Intent{card.CapabilityInspection, card.CoordinationAwareness},
	}
}

func listenerRow(h *Host) card.Row {
	row := card.Row{Label: "Listener"}
	switch {
	case h.Listen == "":
		row.Value = "None."
	case h.TLS:
		row.Value = h.Listen + ", with TLS."
	case h.Loopback:
		row.Value = h.Listen + ", this machine only."
	default:
		row.Value, row.Tone = h.Listen+", open to the network without TLS.", card.Warning
	}
	return row
}

func layerRows(nodes []card.Node) []card.Row {
	rows := make([]card.Row, 0, len(layers))
	var names []string
	for _, layer := range layers {
		names = names[:0]
		for i := range nodes {
			switch n := &nodes[i]; {
			case n.Layer != layer.name:
			case n.Layer == "authority":
				names = append(names, n.Name+" ("+n.Detail+")")
			default:
				names = append(names, n.Name)
			}
		}
		if len(names) > 0 {
			rows = append(rows, card.Row{Label: layer.label, Value: strings.Join(names, ", ")})
		}
	}
	return rows
}

// graph holds nodes whose names are visible and unique, as links need.
type graph struct {
	nodes []card.Node
	taken map[string]bool
}

func (g *graph) add(n card.Node) (index int) {
	n.Name, n.Detail, n.Problem = card.VisibleLine(n.Name), card.VisibleLine(n.Detail), card.VisibleLine(sentence(n.Problem))
	for g.taken[n.Name] {
		n.Name += " " + n.Layer
	}
	g.taken[n.Name] = true
	g.nodes = append(g.nodes, n)
	return len(g.nodes) - 1
}

func (g *graph) link(from, to int) {
	g.nodes[from].Uses = append(g.nodes[from].Uses, g.nodes[to].Name)
}

func components(in *Inquiry) []card.Node {
	g := graph{nodes: make([]card.Node, 0, 24), taken: map[string]bool{}}
	store := in.Work.Problem
	if store == "" && in.Log.Integrity == Unwritable {
		store = "It cannot be written"
	}
	g.add(card.Node{Name: "kernel", Layer: "kernel", Detail: "handles each request", Uses: []string{"core", "Rubick", "Lich", "Meepo"}})
	g.add(card.Node{Name: "core", Layer: "kernel", Detail: "routes and reports in a sandbox"})
	g.add(card.Node{Name: "Rubick", Layer: "authority", Detail: "what exists", Problem: checkConfiguration(in).fault})
	g.add(card.Node{Name: "Lich", Layer: "authority", Detail: "approvals", Problem: checkStore(in).fault, Uses: []string{"Zeus", "store"}})
	meepo := g.add(card.Node{Name: "Meepo", Layer: "authority", Detail: "rechecks and runs", Uses: []string{"Rubick", "Lich", "Zeus"}})
	g.add(card.Node{Name: "Zeus", Layer: "authority", Detail: "evidence", Problem: checkEvidence(in).fault, Uses: []string{"store"}})
	g.add(card.Node{Name: "store", Layer: "storage", Detail: "ancient.db", Problem: store})

	adapters := make(map[string]int, len(in.Registry.Adapters))
	adapter := func(name string) int {
		if _, known := adapters[name]; !known {
			adapters[name] = g.add(card.Node{Name: name, Layer: "adapter"})
			g.link(meepo, adapters[name])
		}
		return adapters[name]
	}
	for _, name := range in.Registry.Adapters {
		adapter(name)
	}
	for _, p := range in.Providers {
		if p.Adapter != "" {
			g.link(adapter(p.Adapter), g.add(card.Node{Name: p.Name, Layer: "provider", Detail: p.Detail, Problem: p.Problem}))
		}
	}
	for _, n := range transports(in) {
		n.Layer, n.Uses = "transport", []string{"kernel"}
		g.add(n)
	}
	return g.nodes
}

// transports are those that are configured, and those that someone is using.
func transports(in *Inquiry) []card.Node {
	var nodes []card.Node
	for _, p := range in.Providers {
		if p.Adapter == "" {
			nodes = append(nodes, card.Node{Name: p.Name, Detail: p.Detail, Problem: p.Problem})
		}
	}
	for i := range in.Peers {
		name := in.Peers[i].Transport
		if slices.ContainsFunc(nodes, func(n card.Node) bool { return strings.EqualFold(n.Name, name) }) {
			continue
		}
		connections := 0
		for j := range in.Peers {
			if in.Peers[j].Transport == name {
				connections += in.Peers[j].Connections
			}
		}
		nodes = append(nodes, card.Node{Name: name, Detail: count(connections, "connection", "connections")})
	}
	return nodes
}
