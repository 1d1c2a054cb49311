package rubick

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// Accepted holds, by capability, the definition from a plugin or an MCP server
// that the operator's override covers. The first one that an override meets is
// accepted; after that, only the operator accepts another.
type Accepted map[string]Revision

// Revision identifies one definition of a capability.
type Revision struct {
	Origin string `json:"origin"`
	Digest string `json:"digest"`
}

// revisionOf leaves out what the operator sets, such as grants and time limits.
func revisionOf(c adapter.Capability) Revision {
	for _, fact := range c.Identity {
		if fact.Subject == "plugin hash" || fact.Subject == "tool definition" {
			return Revision{origin(c), strings.TrimPrefix(fact.Value, "sha256 ")}
		}
	}
	definition, _ := json.Marshal(c) // it holds only what came from JSON
	return Revision{origin(c), action.Hash(definition)}
}

// Change is a definition that the operator has yet to accept.
type Change struct {
	Revision
	Name, Description, Schema string
}

// ID names exactly this definition, for `ancient accept`.
func (c Change) ID() string { return c.Name + "@" + c.Digest[:min(len(c.Digest), 12)] }

// loosens reports whether the override gives more than a plugin or a tool has by default.
func (o Override) loosens() bool {
	return o.Mode == card.AutoExecute || o.Release != nil && *o.Release || o.ReadOnly != nil && *o.ReadOnly
}

// vet returns as much of an override as applies to c, and why the rest does not.
func (s *Snapshot) vet(c adapter.Capability, o Override) (_ Override, note string) {
	if !o.loosens() || s.byName[strings.ToLower(c.Name)] != nil { // a name that is taken is never registered
		return o, ""
	}
	now := revisionOf(c)
	was, known := s.accepted[c.Name]
	if was == now || !known && o.Pin == "" || o.Pin != "" && strings.HasPrefix(now.Digest, o.Pin) {
		s.accepted[c.Name] = now
		return o, ""
	}
	schema, _ := json.Marshal(c.Schema) // it came from JSON
	change := Change{now, c.Name, c.Description, string(schema)}
	s.Changes = append(s.Changes, change)
	cause := "has changed"
	if cmp.Or(was.Origin, now.Origin) != now.Origin {
		cause = fmt.Sprintf("has passed from %s to %s", was.Origin, now.Origin)
	}
	note = fmt.Sprintf("%s %s since you eased its gate in ancient.toml, so it is reviewed. To accept the new definition, run `ancient accept %s`.",
		c.Name, cause, change.ID())
	o.Mode, o.Release, o.ReadOnly = card.RequireLich, nil, nil
	return o, note
}

// KeepAccepted starts from what was accepted in earlier runs, and calls save
// with each change before that takes effect. It is called before any Publish.
func (r *Registry) KeepAccepted(accepted Accepted, save func(Accepted) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.accepted, r.save = accepted, save
}

// Accept lets the overrides cover changed definitions, each given by its name or its ID.
func (r *Registry) Accept(names []string) (changes []Change, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	pending, accepted := r.Snapshot().Changes, Accepted{}
	maps.Copy(accepted, r.accepted)
	for _, typed := range names {
		name, digest, _ := strings.Cut(strings.TrimSpace(typed), "@")
		i := slices.IndexFunc(pending, func(c Change) bool { return strings.EqualFold(c.Name, name) && strings.HasPrefix(c.Digest, digest) })
		if i < 0 {
			return nil, fmt.Errorf("%q is not waiting to be accepted: `ancient accept` lists what is", card.Clip(typed, 200))
		}
		accepted[pending[i].Name], changes = pending[i].Revision, append(changes, pending[i])
	}
	if err := r.keep(accepted); err != nil {
		return nil, err
	}
	r.rebuild()
	return changes, nil
}

func (r *Registry) keep(accepted Accepted) error {
	if r.save != nil && !maps.Equal(accepted, r.accepted) {
		if err := r.save(accepted); err != nil {
			return err
		}
	}
	r.accepted = accepted
	return nil
}
