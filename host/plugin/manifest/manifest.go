// Package manifest reads what a plugin says of itself. A manifest only asks:
// it has no field for an authority mode, and its access is the operator's to grant.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/ancientos/ancient/wasm/route/phrase"
)

// Version is the one version of the plugin interface that this host speaks.
const Version = 1

// Limits on a manifest.
const (
	MaxSize    = 256 << 10
	MaxSeconds = 600
	maxItems   = 128
	maxPhrases = 32
	maxText    = 1000
)

var namePattern = regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`)

// Manifest is the output of a plugin's describe export.
type Manifest struct {
	Ancient      int          `json:"ancient"`
	Description  string       `json:"description"`
	Capabilities []Capability `json:"capabilities"`
	Reads        []Read       `json:"reads"`
	Access
}

// Entry is what a capability and a read have in common.
type Entry struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Params      Params `json:"params"`
	// Seconds is the time limit of each call; zero means the host's default.
	Seconds int `json:"seconds"`
}

// Capability is something that the plugin can be asked to do.
type Capability struct {
	Entry
	Phrases  []string `json:"phrases"`
	Verbatim []string `json:"verbatim"`
	// Plans and Observes say that the exports plan and observe know it.
	Plans    bool `json:"plans"`
	Observes bool `json:"observes"`
}

// Read is something that the operator may name as an observation.
type Read struct {
	Entry
	Terms []string `json:"terms"`
}

// Parse decodes and checks a manifest.
func Parse(data []byte) (*Manifest, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("it is over the limit of %d KiB", MaxSize>>10)
	}
	// The version comes first, as a newer manifest has fields that this one lacks.
	var head struct {
		Ancient int `json:"ancient"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("it is not a JSON object: %w", err)
	}
	if head.Ancient != Version {
		return nil, fmt.Errorf(`it says "ancient": %d, and this Ancient runs plugins of version %d`, head.Ancient, Version)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	m := new(Manifest)
	if err := decoder.Decode(m); err != nil {
		return nil, err
	}
	if err := m.check(); err != nil {
		return nil, err
	}
	return m, nil
}

// Read returns the read with that name, or nil.
func (m *Manifest) Read(name string) *Read {
	if i := slices.IndexFunc(m.Reads, func(r Read) bool { return r.Name == name }); i >= 0 {
		return &m.Reads[i]
	}
	return nil
}

func (m *Manifest) check() error {
	if count := len(m.Capabilities) + len(m.Reads); count == 0 || count > maxItems {
		return fmt.Errorf("it has %d capabilities and reads, and needs 1 to %d", count, maxItems)
	}
	if err := checkText(m.Description); err != nil {
		return err
	}
	capabilities, reads, phrases := names{}, names{}, map[string]bool{}
	for i := range m.Capabilities {
		c := &m.Capabilities[i]
		if err := errors.Join(c.check(capabilities), c.checkPhrases(phrases)); err != nil {
			return fmt.Errorf("capability %.64q: %w", c.Name, err)
		}
	}
	for i := range m.Reads {
		r := &m.Reads[i]
		if err := errors.Join(r.check(reads), checkText(r.Terms...)); err != nil {
			return fmt.Errorf("read %.64q: %w", r.Name, err)
		}
	}
	return m.Access.check()
}

func (e *Entry) check(taken names) error {
	if err := taken.add(e.Name); err != nil {
		return err
	}
	if e.Seconds < 0 || e.Seconds > MaxSeconds {
		return fmt.Errorf("seconds must be between 1 and %d", MaxSeconds)
	}
	if err := e.Params.resolve(); err != nil {
		return fmt.Errorf("params: %w", err)
	}
	return checkText(e.Description)
}

func (c *Capability) checkPhrases(taken map[string]bool) error {
	if len(c.Phrases) > maxPhrases {
		return fmt.Errorf("it has more than %d phrases", maxPhrases)
	}
	if err := checkText(c.Phrases...); err != nil {
		return err
	}
	used := slices.Clone(c.Verbatim)
	for _, pattern := range c.Phrases {
		placeholders, err := phrase.Placeholders(pattern)
		if err != nil {
			return fmt.Errorf("the phrase %q: %w", pattern, err)
		}
		if taken[phrase.Key(pattern)] {
			return fmt.Errorf("the phrase %q is used twice", pattern)
		}
		taken[phrase.Key(pattern)] = true
		used = append(used, placeholders...)
	}
	for _, name := range used {
		if c.Params.Schema == nil || c.Params.Schema.Properties[name] == nil {
			return fmt.Errorf("{%.64s} is not one of its params", name)
		}
	}
	return nil
}

// names are those already used for one kind of thing.
type names map[string]bool

func (n names) add(name string) error {
	if !namePattern.MatchString(name) {
		return errors.New("a name is a lower-case letter, then up to 63 lower-case letters, digits and underscores")
	}
	if n[name] {
		return errors.New("the name is used twice")
	}
	n[name] = true
	return nil
}

func checkText(texts ...string) error {
	for _, text := range texts {
		if len(text) > maxText {
			return fmt.Errorf("%.40q… is over the limit of %d bytes", text, maxText)
		}
	}
	return nil
}
