package match_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route/english"
	"github.com/ancientos/ancient/wasm/route/match"
)

// A household is a file of testdata. Its sentences are model-written and model-labelled.
//
//   - NAME | DESCRIPTION | PARAMETER; ...    a capability; a ! before the name makes it read-only
//     BEFORE >> TEXT => WANT                   a message, after those before it
//
// A parameter is name:type, name:a/b/c or name:integer:MIN:MAX, with a ? after the name if it is
// optional. WANT is the calls joined by " + "; ?NAME for the first candidate; - for no call; or a
// hold, undo or repeat. After " ~ " comes text that the note or the cron line has to hold.
type household struct {
	signatures []card.Signature
	lines      []string
}

const fileCapabilities = `+ !files_list | List the files in a folder | path?:path:The folder
+ !files_read | Read a text file | path:path:The file
+ !files_search | Search files by name or content | text:text; path?:path:The folder
+ files_write | Create a file or replace its content | path:path:The file; content:text
+ files_edit | Replace some text in a file | path:path:The file; old:text; new:text
+ files_move | Move or rename a file or folder, never over another | from:path; to:path; matching?:text
+ files_copy | Copy a file or folder | from:path; to:path; matching?:text
+ files_delete | Delete a file or folder | path:path; recursive?:boolean; matching?:text
`

func readHousehold(t testing.TB, path string) (h household) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(fileCapabilities + string(text)) {
		line = strings.TrimSpace(line)
		if definition, ok := strings.CutPrefix(line, "+ "); ok {
			h.signatures = append(h.signatures, parseSignature(definition))
		} else if line != "" && line[0] != '#' {
			h.lines = append(h.lines, line)
		}
	}
	return h
}

func parseSignature(definition string) (s card.Signature) {
	fields := strings.Split(definition, " | ")
	s.Name, s.ReadOnly = strings.CutPrefix(fields[0], "!")
	s.Description = fields[1]
	if len(fields) < 3 {
		return s
	}
	for field := range strings.SplitSeq(fields[2], "; ") {
		parts := strings.Split(field, ":")
		name, optional := strings.CutSuffix(parts[0], "?")
		p := card.Parameter{Name: name, Type: card.ValueType(parts[1]), Required: !optional}
		if strings.Contains(parts[1], "/") {
			p.Type, p.Values = card.TextValue, strings.Split(parts[1], "/")
		}
		if len(parts) == 3 {
			p.Description = parts[2]
		} else if len(parts) == 4 {
			p.Min, p.Max = parts[2], parts[3]
		}
		s.Parameters = append(s.Parameters, p)
	}
	return s
}

func ask(index *match.Index, text string, c match.Context) (card.Request, card.Query) {
	request, query, _ := index.Request(english.NewReader().Read(text), "", c)
	return request, query
}

func describe(r card.Request) string {
	var calls []string
	for _, call := range r.Calls {
		text := call.Capability
		for _, param := range call.Params {
			text += " " + param.Name + "=" + param.Value
		}
		calls = append(calls, text)
	}
	switch {
	case r.Undo:
		return strings.TrimSpace("undo " + r.Target)
	case r.Repeat:
		return "repeat"
	}
	return strings.Join(calls, " + ")
}

func satisfies(r card.Request, want string) bool {
	want, text, _ := strings.Cut(want, " ~ ")
	got := describe(r)
	if !strings.Contains(r.Note+"\n"+r.Cron, text) {
		return false
	}
	if name, offered := strings.CutPrefix(want, "?"); offered {
		return got == "" && len(r.Candidates) > 0 && r.Candidates[0].Capability == name
	}
	if name, first := strings.CutPrefix(want, "*"); first { // staged or offered
		return len(r.Calls) == 1 && r.Calls[0].Capability == name || len(r.Candidates) > 0 && r.Candidates[0].Capability == name
	}
	return got == want || got == "" && (want == "-" || want == string(r.Hold))
}

func TestHouseholds(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no households: ", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			h := readHousehold(t, path)
			index, right := match.New(h.signatures), 0
			for _, line := range h.lines {
				messages, want, _ := strings.Cut(line, " => ")
				var got card.Request
				var c match.Context
				for text := range strings.SplitSeq(messages, " >> ") {
					got, c.Focus = ask(index, text, c)
				}
				if satisfies(got, want) {
					right++
					continue
				}
				var offered []string
				for _, candidate := range got.Candidates {
					offered = append(offered, candidate.Message)
				}
				t.Errorf("%s\n\tgot [%s] %s %q %s%s", line, describe(got), got.Hold, offered, got.Note, got.Cron)
			}
			t.Logf("%d of %d", right, len(h.lines))
		})
	}
}

// Every message that a tap can send picks its own candidate, whatever the values hold.
func TestATapPicksItsCandidate(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		h := readHousehold(t, path)
		index := match.New(h.signatures)
		for _, line := range h.lines {
			text, _, _ := strings.Cut(line, " => ")
			offer, _ := ask(index, text, match.Context{})
			for _, c := range offer.Candidates {
				got, _ := ask(index, c.Message, match.Context{})
				if c.Missing == nil && (len(got.Calls) != 1 || got.Calls[0].Capability != c.Capability ||
					!slices.Equal(got.Calls[0].Params, c.Params)) ||
					c.Missing != nil && (got.Calls != nil || got.Candidates[0].Message != c.Message) {
					t.Errorf("%q gave %+v", c.Message, got)
				}
				if len(c.Missing) == 1 && c.Missing[0].Choices != nil {
					choice := c.Missing[0].Choices[0]
					if got, _ := ask(index, choice.Message, match.Context{}); !strings.Contains(describe(got), "="+choice.Value) {
						t.Errorf("%q gave %+v", choice.Message, got)
					}
				}
			}
		}
	}
}
