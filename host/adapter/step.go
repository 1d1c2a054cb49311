package adapter

import (
	"slices"
	"time"
)

// Step is one effect, as the operator reviews it. All of it is shown, hashed
// and kept as evidence, so it holds no secret and nothing that changes by itself.
type Step struct {
	// Op tells apart the steps of a capability that has several.
	Op string `json:"op,omitempty"`
	// Summary is one line in the imperative: "Delete notes.txt".
	Summary string `json:"summary"`
	// Facts were observed or chosen in planning, and must still hold at the recheck.
	Facts []Fact `json:"facts,omitempty"`
	// Effects are the facts that the step will leave, which later steps expect.
	Effects []Fact `json:"effects,omitempty"`
	// Targets are what the step changes, named alike by every capability that
	// can change the same thing.
	Targets []string `json:"targets,omitempty"`
	// Diff is a unified diff. It follows from the parameters and the facts, so
	// the recheck does not compare it.
	Diff string `json:"diff,omitempty"`
	// Undo says whether and how the step can be undone.
	Undo string `json:"undo,omitempty"`
	// Deadline bounds the step with all its waiting; zero means ten minutes.
	Deadline time.Duration `json:"deadline,omitempty"`
	// Repeatable says that a second dispatch cannot give a second effect. After
	// a crash, such a step is run again if it is observed to be Absent.
	Repeatable bool `json:"repeatable,omitempty"`
}

// Fact is one observation in words that the operator can compare.
type Fact struct {
	// Subject names the thing alike across steps: "file notes.txt".
	Subject string `json:"subject"`
	Value   string `json:"value"`
}

// Fact returns the value of the step's fact about subject, or "".
func (s Step) Fact(subject string) string {
	if i := slices.IndexFunc(s.Facts, func(f Fact) bool { return f.Subject == subject }); i >= 0 {
		return s.Facts[i].Value
	}
	return ""
}

// Expected maps a subject to the value that an earlier step will leave it with.
// A planner takes that value in place of looking, so that an approved change is
// not drift.
type Expected map[string]string
