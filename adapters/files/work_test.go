package files_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

func (w *world) see(verb string, params args) string {
	w.Helper()
	text, err := w.newPlan().see(verb, params)
	w.must(err)
	return text
}

func TestEdit(t *testing.T) {
	for _, c := range []struct{ text, old, new, want string }{
		{"one two", "two", "", "one "},
		{"a\r\nb\r\nc\r\n", "a\nb", "x\ny", "x\r\ny\r\nc\r\n"},
		{"a\r\nb\r\n", "a", "x\ny", "x\r\ny\r\nb\r\n"},
		{"Cafe\u0301 au lait", "Caf\u00e9", "Tea", "Tea au lait"},
	} {
		w := newWorld(t, tree{"workspace/a": c.text})
		w.mustDo("edit", "path", "a", "old", c.old, "new", c.new)
		w.want(tree{"workspace/a": c.want})
	}
	w := newWorld(t, tree{"workspace/a": "x x"})
	for old, words := range map[string]string{"x": "2 times", "y": "not in a", "": "empty"} {
		_, err := w.do("edit", "path", "a", "old", old, "new", "z")
		adaptertest.WantUnavailable(t, err, card.NeedsParameter, words)
	}
	w.act("edit", args{"path": "a", "old": "x", "new": "z", "all": true})
	w.want(tree{"workspace/a": "z z"})
}

func TestSearchAndEditConfirmNoGuessAtASecret(t *testing.T) {
	w := newWorld(t, tree{"workspace/env": "port=1\nkey=hunter2hunter2\n"})
	w.config.Secrets = adapter.NewSecrets(map[string]string{"key": "hunter2hunter2"}, nil)
	w.reopen()
	for _, guess := range []string{"key=h", "key=x"} {
		if got := w.see("search", args{"query": guess}); !strings.HasPrefix(got, "Nothing was found") {
			t.Errorf("searching for %s found %q", guess, got)
		}
		_, err := w.do("edit", "path", "env", "old", guess, "new", "y")
		adaptertest.WantUnavailable(t, err, card.NeedsParameter, "not in env")
	}
	w.mustDo("edit", "path", "env", "old", "=", "new", ": ")
	w.want(tree{"workspace/env": "port: 1\nkey=hunter2hunter2\n"})
}

func TestSearch(t *testing.T) {
	w := newWorld(t, tree{
		"workspace/Tax 2024.pdf": "\x00tax", "workspace/docs/a.md": "one\r\npay the TAX\r\n", "workspace/.git/log": "tax", "notes/b.txt": "taxi",
		"workspace/long.txt": strings.Repeat("filler\n", 300_000) + strings.Repeat("x", 500) + " Cafe\u0301",
	})
	for _, c := range []struct {
		params args
		want   string
	}{
		{args{"query": "tax"}, "notes:b.txt:1: taxi\nTax 2024.pdf  (4 B)\ndocs/a.md:2: pay the TAX"},
		{args{"query": "tax", "matching": "*.md"}, "docs/a.md:2: pay the TAX"},
		{args{"query": "tax", "path": "notes"}, "notes:b.txt:1: taxi"},
		{args{"matching": "*.{PDF,md}"}, "Tax 2024.pdf  (4 B)\ndocs/a.md  (18 B)"},
		{args{"query": "café", "path": "long.txt"}, "long.txt:300001: …" + strings.Repeat("x", 99) + " Cafe\u0301"},
		{args{"query": "rent", "path": "docs"}, `Nothing was found in docs for "rent".`},
	} {
		if got := w.see("search", c.params); got != c.want {
			t.Errorf("%v found %q, want %q", c.params, got, c.want)
		}
	}
}

func TestReadingAPart(t *testing.T) {
	w := newWorld(t, nil)
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringMatching(`[a\n]{1,12}`).Draw(r, "text")
		lines := slices.Collect(strings.Lines(text))
		first, n := rapid.IntRange(1, len(lines)).Draw(r, "first"), rapid.IntRange(1, 14).Draw(r, "n")
		w.put("workspace/a", text)
		if got := w.see("read", args{"path": "a", "tail": n}); got != strings.Join(lines[max(len(lines)-n, 0):], "") {
			r.Fatalf("the tail is %q", got)
		}
		if got := w.see("read", args{"path": "a", "from_line": first, "lines": n}); got != strings.Join(lines[first-1:min(first-1+n, len(lines))], "") {
			r.Fatalf("the part is %q", got)
		}
	})
	var log strings.Builder
	for i := 1; i <= 400_000; i++ {
		fmt.Fprintf(&log, "%07d\n", i)
	}
	w.put("workspace/log", log.String())
	for _, c := range []struct {
		params     args
		start, end string
	}{
		{args{"tail": 2}, "0399999\n", "\n0400000\n"},
		{args{"tail": 300_000}, "… only the last 131046 lines fit\n0268955\n", "\n0400000\n"},
		{args{"from_line": 200_000}, "0200000\n", "\n0331046\n… cut at 1.0 MiB; go on with from_line=331047"},
		{args{"from_line": 400_001}, "… the file ends before", "400001"},
	} {
		c.params["path"] = "log"
		if got := w.see("read", c.params); !strings.HasPrefix(got, c.start) || !strings.HasSuffix(got, c.end) || len(got) > adapter.MaxResult {
			t.Errorf("%v gave %.60q … %q", c.params, got, got[max(len(got)-60, 0):])
		}
	}
}

func TestAPatternIsExpandedOnce(t *testing.T) {
	w := newWorld(t, tree{"workspace/in/a.jpg": "", "workspace/in/B.JPG": "", "workspace/in/.c.jpg": "", "workspace/in/d.txt": "", "workspace/in/old/e.jpg": ""})
	p := w.newPlan()
	w.must(p.add("move", args{"from": "in", "matching": "*.jpg", "to": "photos"}))
	w.put("workspace/in/late.jpg", "")
	w.must(p.run())
	w.act("delete", args{"path": "in/*"})
	w.want(tree{"workspace/photos/a.jpg": "", "workspace/photos/B.JPG": "", "workspace/in/.c.jpg": "", "workspace/in/old/e.jpg": ""})

	for pattern, words := range map[string]string{"": "no file in in matches", "*.png": "no file", "[": "not a pattern", "old/*": "not a pattern"} {
		adaptertest.WantError(t, w.newPlan().add("delete", args{"path": "in", "matching": pattern, "recursive": true}), words)
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("*.{jpg,png}")
	f.Add("{a,{b,c}}[!x]\\")
	w := newWorld(f, tree{"workspace/box/a.jpg": "", "workspace/b": ""})
	f.Fuzz(func(t *testing.T, pattern string) {
		request := adapter.Request{Params: []byte(adaptertest.Params("path", "box", "matching", pattern))}
		steps, err := w.set.Capabilities[slices.IndexFunc(w.set.Capabilities, func(c adapter.Capability) bool { return c.Name == "files_delete" })].Handler.Plan(t.Context(), request)
		if err == nil && (len(steps) != 1 || steps[0].Summary != "Delete box/a.jpg") {
			t.Errorf("planned %+v", steps)
		}
	})
}

func TestANameTypedAsListedFindsTheFile(t *testing.T) {
	const composed, decomposed, shot = "Caf\u00e9", "Cafe\u0301", "Screenshot at 9.41\u202fAM.png"
	w := newWorld(t, tree{"workspace/" + decomposed + "/menu": "old", "workspace/" + shot: "picture"})
	if got := w.mustDo("read", "path", composed+"/menu") + w.mustDo("read", "path", "Screenshot at 9.41 AM.png"); got != "oldpicture" {
		t.Errorf("read %q", got)
	}
	w.mustDo("write", "path", composed+"/menu", "content", "new")
	w.mustDo("move", "from", "Screenshot at 9.41 AM.png", "to", composed)
	w.want(tree{"workspace/" + decomposed + "/menu": "new", "workspace/" + decomposed + "/" + shot: "picture"})

	p := w.newPlan()
	w.must(p.add("write", args{"path": "notes:" + decomposed, "content": "1"}))
	w.must(p.add("write", args{"path": "notes:" + composed, "content": "2"}))
	if got, err := p.see("list", args{"path": "notes:"}); got != decomposed+"  (1 B)" {
		t.Errorf("a plan makes twins: %q, %v", got, err)
	}
	w.put("notes/a\u00a0b", "")
	w.put("notes/a\u202fb", "")
	_, err := w.do("delete", "path", "notes:a b")
	adaptertest.WantUnavailable(t, err, card.NeedsTarget, "several names")
}

func BenchmarkSearch(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			w, text := newWorld(b, nil), strings.Repeat("An ordinary line of someone's notes.\n", 110)
			for i := range n {
				w.put(fmt.Sprintf("workspace/%d/%d.md", i/100, i), text)
			}
			b.SetBytes(int64(n * len(text)))
			for b.Loop() {
				w.see("search", args{"query": "needle"})
			}
		})
	}
}
