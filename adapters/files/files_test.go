package files_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/route"
)

func TestSuite(t *testing.T) {
	for verb, params := range map[string]string{
		"list":   `{"path":"%d"}`,
		"read":   `{"path":"%d/old"}`,
		"write":  `{"path":"%d/old","content":"new"}`,
		"move":   `{"from":"%d/old","to":"notes:%[1]d"}`,
		"delete": `{"path":"%d/old"}`,
	} {
		t.Run(verb, func(t *testing.T) {
			adaptertest.Run(t, func(t *testing.T) adaptertest.Fixture {
				w := newWorld(t, nil)
				for i := range adaptertest.Requests {
					w.put(fmt.Sprintf("workspace/%d/old", i), "old")
				}
				f := adaptertest.Fixture{
					Handler: w.handler(verb),
					Params:  func(i int) string { return fmt.Sprintf(params, i) },
					Break:   func() { w.must(os.Rename(w.path("workspace"), w.path("unmounted"))) },
				}
				if _, changes := f.Handler.(adapter.Observer); changes {
					f.Effects = func() int {
						untouched := 0
						for name, text := range w.tree() {
							if strings.HasSuffix(name, "/old") && text == "old" {
								untouched++
							}
						}
						return adaptertest.Requests - untouched
					}
				}
				return f
			})
		})
	}
}

func TestListAndRead(t *testing.T) {
	w := newWorld(t, tree{"workspace/b.txt": "one\r\ntwo", "workspace/a/c": "", "notes/todo.md": "milk", "workspace/at 10:30": "x"})
	for _, c := range [][3]string{
		{"list", "", "a/\nat 10:30  (1 B)\nb.txt  (8 B)"},
		{"list", "a/", "c  (0 B)"},
		{"list", "notes:", "todo.md  (4 B)"},
		{"list", "notes", "todo.md  (4 B)"},
		{"read", "b.txt", "one\r\ntwo"},
		{"read", "./a/../b.txt", "one\r\ntwo"},
		{"read", "Notes:todo.md", "milk"},
		{"read", "at 10:30", "x"},
	} {
		if got := w.mustDo(c[0], "path", c[1]); got != c[2] {
			t.Errorf("%s %q gave %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	content := tree{
		"workspace/a": "a", "workspace/b": "b", "workspace/full/x": "x", "outside/secret": "s",
		"workspace/big": strings.Repeat("x", adapter.MaxResult+1), "workspace/binary": "\x00\x01",
		"workspace/latin1": "caf\xe9", "workspace/utf16": "\xff\xfe\x2d\x4e",
	}
	w := newWorld(t, content)
	for _, c := range []struct {
		verb   string
		params []string
		words  string
	}{
		{"delete", []string{"path", "the workflow state file"}, `nothing named "the workflow state file" in the workspace`},
		{"delete", []string{"path", "notes:old/a"}, `"list files in notes:old"`},
		{"delete", []string{"path", "full"}, "not empty"},
		{"delete", []string{"path", "../outside/secret"}, "not a path inside the workspace"},
		{"read", []string{"path", w.path("outside/secret")}, "root"},
		{"read", []string{"path", "notes:../outside/secret"}, "not a path inside the root notes"},
		{"read", []string{"path", "music:a"}, `no root named "music"`},
		{"read", []string{"path", "big"}, "larger than 1.0 MiB"},
		{"read", []string{"path", "binary"}, "not UTF-8 text"},
		{"read", []string{"path", "latin1"}, "another encoding"},
		{"read", []string{"path", "utf16"}, "another encoding"},
		{"read", []string{"path", "full"}, "names a folder"},
		{"list", []string{"path", "a"}, "not a folder"},
		{"write", []string{"path", "full", "content", ""}, "names a folder"},
		{"write", []string{"path", "a/b", "content", ""}, "a is not a folder"},
		{"write", []string{"path", "~/x", "content", ""}, "not a path inside"},
		{"move", []string{"from", "a", "to", "b"}, "never overwrites"},
		{"move", []string{"from", "a", "to", "../outside/a"}, "not a path inside"},
		{"move", []string{"from", "full", "to", "full/deeper"}, "into itself"},
	} {
		_, err := w.do(c.verb, c.params...)
		adaptertest.WantUnavailable(t, err, card.NeedsTarget, c.words)
	}
	for _, path := range []string{"", ".", "notes:", "full/.."} {
		_, err := w.do("delete", "path", path)
		adaptertest.WantUnavailable(t, err, card.NeedsParameter, "itself")
	}
	w.want(content)
}

func TestMove(t *testing.T) {
	w := newWorld(t, tree{"workspace/a": "a", "workspace/b": "b", "workspace/c": "c", "workspace/box/d": "d"})
	w.mustDo("move", "from", "a", "to", "box")
	w.mustDo("move", "from", "b", "to", "new/")
	w.mustDo("move", "from", "c", "to", "notes:deep/er/e")
	w.mustDo("move", "from", "box", "to", "crate")
	w.want(tree{"workspace/crate/a": "a", "workspace/crate/d": "d", "workspace/new/b": "b", "notes/deep/er/e": "c"})
}

func TestWriteShowsTheDiff(t *testing.T) {
	w := newWorld(t, tree{"workspace/a": "one\ntwo\n", "workspace/binary": "\x00"})
	for path, want := range map[string]string{
		"a":      "--- a\n+++ a\n@@ -1,2 +1,2 @@\n one\n-two\n+three\n",
		"new":    "--- /dev/null\n+++ new\n@@ -0,0 +1,2 @@\n+one\n+three\n",
		"binary": "All of the content is replaced.",
	} {
		if got := w.plan("write", "path", path, "content", "one\nthree\n").Step.Diff; !strings.HasPrefix(got, want) {
			t.Errorf("the diff of %s is %q, want %q", path, got, want)
		}
	}
}

func TestADiffIsWholeOrSaysThatItIsTooLong(t *testing.T) {
	w := newWorld(t, nil)
	text := rapid.StringMatching(`[ab\n]{0,30}`)
	rapid.Check(t, func(r *rapid.T) {
		old, content := text.Draw(r, "old"), text.Draw(r, "content")
		w.put("workspace/a", old)
		want, err := udiff.ToUnified("a", "a", old, udiff.Lines(old, content), udiff.DefaultContextLines)
		if got := w.plan("write", "path", "a", "content", content).Step.Diff; err != nil || got != want {
			r.Fatalf("got %q, want %q, %v", got, want, err)
		}
	})
	long := strings.Repeat("same\n", 100_000)
	w.put("workspace/a", "first\n"+long+"last\n")
	for content, want := range map[string]string{
		"1st\n" + long + "end\n":       "-last\n+end\n",
		strings.Repeat("x\n", 200_000): "too long to show: the file goes from 100002 lines to 200000",
	} {
		if got := w.plan("write", "path", "a", "content", content).Step.Diff; !strings.Contains(got, want) || len(got) > 200 {
			t.Errorf("the diff is %.300q, want %q in it", got, want)
		}
	}
}

func TestPhrases(t *testing.T) {
	var vocabulary card.Vocabulary
	for _, c := range newWorld(t, nil).set.Capabilities {
		for _, pattern := range c.Phrases {
			phrase := card.Phrase{Capability: c.Name, Pattern: pattern, ReadOnly: c.ReadOnly}
			for _, name := range c.Verbatim {
				phrase.Slots = append(phrase.Slots, card.Slot{Name: name, Verbatim: true})
			}
			vocabulary.Phrases = append(vocabulary.Phrases, phrase)
		}
	}
	router := route.New(vocabulary)
	for text, want := range map[string]string{
		"Delete the file notes.txt":      "files_delete [{path notes.txt}]",
		"please remove notes:old.md":     "files_delete [{path notes:old.md}]",
		"rename a.txt to b.txt":          "files_move [{from a.txt} {to b.txt}]",
		"write go to bed to todo.txt":    "files_write [{content go to bed} {path todo.txt}]",
		"read todo.txt":                  "files_read [{path todo.txt}]",
		"list files":                     "files_list []",
		"list files in photos":           "files_list [{path photos}]",
		"Show replay continuity":         " []",
		"Show operational topology":      " []",
		"list capabilities":              " []",
		"read me the pending approvals":  " []",
		"What happens if I delete a.txt": " []",
	} {
		if r := router.Route(text); fmt.Sprint(r.Capability, " ", r.Params) != want {
			t.Errorf("%q selected %s %v, want %s", text, r.Capability, r.Params, want)
		}
	}
}
