package action

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
)

// Sequence is steps that have not run, and the world as they will leave it.
// Adding a step takes constant time, however many there are. It is not safe for
// concurrent use.
type Sequence struct {
	Steps []Step
	// Size is about how many bytes a review of the steps has.
	Size int
	// FileSteps counts the steps that are nothing but a change to files.
	FileSteps int

	expected adapter.Expected
	earlier  adapter.Earlier
	changes  bool
}

// NewSequence returns a sequence of a copy of steps.
func NewSequence(steps []Step) *Sequence {
	s := &Sequence{expected: adapter.Expected{}}
	s.Add(steps...)
	return s
}

// Add appends steps.
func (s *Sequence) Add(steps ...Step) {
	for _, step := range steps {
		s.Steps = append(s.Steps, step)
		s.earlier.Steps = append(s.earlier.Steps, adapter.Planned{Capability: step.Capability, Params: step.Params, Step: step.Step})
		for _, effect := range step.Effects {
			s.expected[effect.Subject] = effect.Value
		}
		if step.ChangesFiles() {
			s.FileSteps++
		}
		s.Size += step.reviewSize()
		s.changes = s.changes || !step.ReadOnly
	}
}

// Request returns what to ask an adapter about a step that comes after these.
// A nil sequence is an empty one.
func (s *Sequence) Request(params json.RawMessage) adapter.Request {
	if s == nil {
		return adapter.Request{Params: params}
	}
	return adapter.Request{Params: params, Expected: s.expected, Earlier: &s.earlier, AfterChange: s.changes}
}

// ChangesFiles reports whether the step is a change to files whose result is
// foretold, so that it can be checked at any time afterwards.
func (s *Step) ChangesFiles() bool { return len(s.Files) > 0 && len(s.Effects) > 0 }

func (s *Step) reviewSize() int {
	const lineCost = 8 // a card indents each line of a value
	lines := bytes.Count(s.Params, []byte(`\n`)) + strings.Count(s.Diff, "\n") + strings.Count(s.Preview, "\n")
	size := len(s.Params) + len(s.Diff) + len(s.Preview) + lines*lineCost
	for _, fact := range s.Facts {
		size += len(fact.Subject) + len(fact.Value)
	}
	return size
}
