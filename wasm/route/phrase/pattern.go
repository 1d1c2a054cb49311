// Package phrase matches whole messages against the patterns that select
// capabilities, such as "switch the {name} lamp". It reads the text as typed:
// a disguised or decorated message matches nothing.
package phrase

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/ancientos/ancient/wasm/card"
)

// piece is literal text in lower case, or a placeholder that takes digits.
type piece struct {
	literal string
	slot    string
}

// segment is the fixed text between two free placeholders.
type segment []piece

// pattern alternates segments and free placeholders, starting and ending with
// a segment that may be empty.
type pattern struct {
	capability string
	readOnly   bool
	segments   []segment
	slots      []card.Slot
	weight     int // bytes of literal text
}

// split divides a pattern into its placeholders and the literals around them,
// of which there is one more. Literals are in lower case with single spaces.
func split(text string) (literals, names []string, err error) {
	text = strings.TrimRight(strings.Join(strings.Fields(text), " "), ".!? ")
	for {
		literal, rest, found := strings.Cut(text, "{")
		if strings.Contains(literal, "}") {
			return nil, nil, errors.New("it has a } with no { before it")
		}
		literals = append(literals, strings.ToLower(strings.ReplaceAll(literal, "’", "'")))
		if !found {
			break
		}
		var name string
		if name, text, found = strings.Cut(rest, "}"); !found {
			return nil, nil, errors.New("it has a { that is never closed")
		}
		switch {
		case name == "" || strings.ContainsAny(name, "{ "):
			return nil, nil, errors.New("{" + name + "} is not a parameter's name")
		case slices.Contains(names, name):
			return nil, nil, errors.New("it uses {" + name + "} twice")
		case len(names) > 0 && literal == "":
			return nil, nil, errors.New("nothing separates {" + names[len(names)-1] + "} from {" + name + "}")
		}
		names = append(names, name)
	}
	if !strings.ContainsFunc(strings.Join(literals, ""), unicode.IsLetter) {
		return nil, nil, errors.New("it needs at least one word that is not a placeholder")
	}
	return literals, names, nil
}

// Placeholders returns the names in a pattern, or what is wrong with it.
func Placeholders(text string) ([]string, error) {
	_, names, err := split(text)
	return names, err
}

// Key is equal for patterns that differ only in case, spacing and placeholder names.
func Key(text string) string {
	literals, _, err := split(text)
	if err != nil {
		return text
	}
	return strings.Join(literals, "{}")
}

func compile(phrase card.Phrase, literals, names []string) *pattern {
	p := &pattern{capability: phrase.Capability, readOnly: phrase.ReadOnly}
	var current segment
	for i, literal := range literals {
		if literal != "" {
			current = append(current, piece{literal: literal})
			p.weight += len(literal)
		}
		if i == len(names) {
			break
		}
		slot := card.Slot{Name: names[i]}
		if at := slices.IndexFunc(phrase.Slots, func(s card.Slot) bool { return s.Name == slot.Name }); at >= 0 {
			slot = phrase.Slots[at]
		}
		if slot.Digits {
			current = append(current, piece{slot: slot.Name})
			continue
		}
		p.segments, p.slots, current = append(p.segments, current), append(p.slots, slot), nil
	}
	p.segments = append(p.segments, current)
	return p
}
