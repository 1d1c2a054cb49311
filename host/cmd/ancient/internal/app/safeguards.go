package app

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/config"
	"github.com/ancientos/ancient/wasm/card"
)

// safeguards are the settings whose absence allows more than their presence.
// A file that is empty or half-written is valid TOML too, so a file that ends
// early and leaves one out takes effect only after `ancient reload`.
// Keys are dotted paths in lower case.
type safeguards struct {
	// Always are needed whatever else the file holds.
	Always []string `json:"always,omitempty"`
	// InTable are needed while their table is there: without it there is nothing to guard.
	InTable []string `json:"in_table,omitempty"`
	// Absent are those of tables that may have been cut off, and may come back in part.
	Absent []string `json:"absent,omitempty"`
	// LastKey is where the file ends.
	LastKey string `json:"last_key,omitempty"`
}

// harmless are the keys of a capability or a parameter that restrict nothing.
var harmless = []string{
	"description", "phrases", "verbatim", "inverse", "on_approve", "read_only", "timeout", "exit_codes", "params",
	"title", "default", "optional",
}

// reviewKeys shape a review. A reviewed capability needs no other safeguard,
// since its review shows the rest.
var reviewKeys = []string{"plan_review", "expires_after", "preview", "touches"}

func (s *Setup) safeguards() (g safeguards) {
	g.LastKey = s.lastKey
	for _, key := range s.keys["limits"] {
		g.Always = append(g.Always, "limits."+strings.ToLower(key))
	}
	for _, path := range []string{"router.danger_terms", "router.mutation_terms", "router.execution_terms", "server.tls_cert"} {
		if s.keys.has(path) {
			g.Always = append(g.Always, path)
		}
	}
	for name, table := range s.Capability {
		path := "capability." + strings.ToLower(name)
		if table.Adapter == "" {
			g.Always = append(g.Always, table.stricterKeys(path)...)
		} else {
			g.InTable = append(g.InTable, s.keys.restricting(path, table.mode() == card.RequireLich)...)
		}
	}
	for name := range s.MCP {
		for _, key := range []string{"only", "except", "roots"} {
			if path := "mcp." + strings.ToLower(name) + "." + key; s.keys.has(path) {
				g.InTable = append(g.InTable, path)
			}
		}
	}
	for name := range s.Workflow {
		g.InTable = append(g.InTable, s.keys.restricting("workflow."+strings.ToLower(name), false)...)
	}
	return g
}

// stricterKeys returns the keys with which an override tightens a gate.
func (g gateSettings) stricterKeys(table string) (paths []string) {
	for key, stricter := range map[string]bool{
		"authority_mode": g.mode() == card.RequireLich,
		"on_approve":     strings.EqualFold(strings.TrimSpace(g.OnApprove), card.OnApproveRecord),
		"plan_review":    g.PlanReview != nil && *g.PlanReview,
		"read_only":      g.ReadOnly != nil && !*g.ReadOnly,
		"expires_after":  g.ExpiresAfter.Duration != 0,
	} {
		if stricter {
			paths = append(paths, table+"."+key)
		}
	}
	return paths
}

// restricting returns the keys that restrict the capability or workflow of a table.
func (k keyIndex) restricting(table string, reviewed bool) (paths []string) {
	for _, key := range k[table] {
		// A file without adapter or steps is refused anyway.
		if key = strings.ToLower(key); slices.Contains(reviewKeys, key) ||
			!reviewed && !slices.Contains(harmless, key) && key != "adapter" && key != "steps" {
			paths = append(paths, table+"."+key)
		}
	}
	if !reviewed {
		for _, name := range k[table+".params"] {
			paths = append(paths, k.restricting(table+".params."+strings.ToLower(name), false)...)
		}
	}
	return paths
}

// isWhole reports whether a file goes on to where the one before it ended. It
// was then not cut short, and what it leaves out was taken out on purpose.
func (g safeguards) isWhole(keys keyIndex) bool { return g.LastKey != "" && keys.has(g.LastKey) }

// droppedBy returns the safeguards that a file may have lost by being cut short.
func (g safeguards) droppedBy(keys keyIndex) (dropped []string) {
	inTable := g.Absent
	if !g.isWhole(keys) {
		dropped, inTable = slices.DeleteFunc(slices.Clone(g.Always), keys.has), slices.Concat(g.InTable, g.Absent)
	}
	for _, path := range inTable {
		if table, _ := splitKey(path); keys[table] != nil && !keys.has(path) {
			dropped = append(dropped, path)
		}
	}
	return dropped
}

// keeping adds the earlier safeguards of tables that may have been cut off.
func (g safeguards) keeping(earlier safeguards, keys keyIndex) safeguards {
	candidates := earlier.Absent
	if !earlier.isWhole(keys) {
		candidates = slices.Concat(earlier.InTable, earlier.Absent)
	}
	for _, path := range candidates {
		if table, _ := splitKey(path); keys[table] == nil {
			g.Absent = append(g.Absent, path)
		}
	}
	slices.Sort(g.Always)
	slices.Sort(g.InTable)
	slices.Sort(g.Absent)
	return g
}

// loosening says why a file cannot take effect by itself, or returns nil.
func (r configRecord) loosening(setup *Setup) error {
	// A format 1 record has only a hash, so any file but the same may have had gates.
	if r.SHA256 != "" && !r.HasSafeguards && setup.lastKey == "" && r.SHA256 != action.Hash(setup.source) {
		return errEmpty
	}
	dropped := r.Safeguards.droppedBy(setup.keys)
	if len(dropped) == 0 {
		return nil
	}
	return fmt.Errorf("ancient.toml ends earlier than it did and leaves out %s, which would loosen it. If the file is complete and you mean that, run `ancient reload`",
		card.Clip(strings.Join(dropped, ", "), 500))
}

// followedBy returns the record of the next file. It keeps the secrets that are
// not declared any more, so that they stay redacted after a restart.
func (r configRecord) followedBy(setup *Setup) configRecord {
	next := configRecord{
		SHA256: action.Hash(setup.source), Safeguards: setup.safeguards().keeping(r.Safeguards, setup.keys),
		HasSafeguards: true, Secrets: map[string]config.Secret{},
	}
	maps.Copy(next.Secrets, r.Secrets)
	maps.Copy(next.Secrets, setup.Secrets)
	return next
}

// configRecord is the evidence of the configuration in force. It has the file's
// hash and not its text, which may hold a secret.
type configRecord struct {
	SHA256        string                   `json:"sha256"`
	HasSafeguards bool                     `json:"has_safeguards,omitempty"`
	Safeguards    safeguards               `json:"safeguards,omitzero"`
	Secrets       map[string]config.Secret `json:"secrets,omitempty"`
}
