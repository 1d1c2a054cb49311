package adapter

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// Step is one effect, as the operator reviews it. It is shown, hashed and
// kept as evidence, so it holds no secret and nothing that changes by itself.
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
	// Files lists the step's changes to files, for the review's summary.
	Files []FileChange `json:"files,omitempty"`
	// Preview is what a read-only look at the step's work printed; see SetPreview.
	Preview string `json:"preview,omitempty"`
	// Unpinned says that the facts cover only the call, and not what it acts on.
	Unpinned bool `json:"unpinned,omitempty"`
	// Restorable says that the Restorer can take back the step's changes to files,
	// for KeptFor after it has run or, if that is zero, at any time.
	Restorable bool          `json:"restorable,omitempty"`
	KeptFor    time.Duration `json:"kept_for,omitempty"`
	// Undo says in words how the step is undone, or why it cannot be.
	Undo string `json:"undo,omitempty"`
	// Data is the adapter's own note for Recheck and Run, such as which kept file
	// to restore. It is hashed with the plan but not shown, so the fields above
	// must describe all that the step does.
	Data json.RawMessage `json:"data,omitempty"`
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

// SetPreview shows output to whoever decides, and makes its digest a fact, so
// that other output at the recheck is drift.
func (s *Step) SetPreview(output string) {
	s.Preview = cmp.Or(output, "(no output)")
	s.Facts = append(s.Facts, Fact{
		Subject: "the preview's output",
		Value:   fmt.Sprintf("%d bytes, SHA-256 %x", len(output), sha256.Sum256([]byte(output))),
	})
}

// FileOp is a kind of change to a file or folder.
type FileOp string

// The kinds of change.
const (
	FileCreate FileOp = "create"
	// FileEdit gives an existing file other content.
	FileEdit   FileOp = "edit"
	FileMove   FileOp = "move"
	FileCopy   FileOp = "copy"
	FileDelete FileOp = "delete"
	// FileRestore brings back what an earlier action deleted or replaced.
	FileRestore FileOp = "restore"
	// FileTouch is a file that a command or an MCP tool may change in any way.
	FileTouch FileOp = "touch"
)

// FileChange is one change to a file or folder. Paths are as the operator
// types them: "inbox/a.jpg", "notes:todo.md", or absolute outside the roots.
type FileChange struct {
	Op   FileOp `json:"op"`
	Path string `json:"path"`
	// To is the destination of a move or a copy.
	To string `json:"to,omitempty"`
	// Size is in bytes: of the new content, or of what is moved, copied or deleted.
	Size   int64 `json:"size,omitempty"`
	Folder bool  `json:"folder,omitempty"`
	// Entries counts the files in a folder, at any depth.
	Entries int `json:"entries,omitempty"`
	// Overwrites says that existing content is replaced.
	Overwrites bool `json:"overwrites,omitempty"`
}

// Planned is a step with the call that it is part of.
type Planned struct {
	Capability string
	Params     json.RawMessage
	Step
}

// Earlier is the steps that come before a request and have not run. One
// goroutine uses it at a time, and Steps only grows between calls.
type Earlier struct {
	Steps []Planned
	// Memo is for the files adapter to keep what it has worked out from Steps,
	// so that planning n steps takes time in proportion to n. It may be nil at any call.
	Memo any
}

// Expected maps a subject to the value that an earlier step will leave it with.
// A planner takes that value in place of looking, so that an approved change is
// not drift.
type Expected map[string]string
