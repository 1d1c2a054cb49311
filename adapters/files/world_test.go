package files_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/adapters/files"
	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
)

// world is a folder that holds the roots "workspace" and "notes", and "outside".
type world struct {
	testing.TB
	dir string
	// config is what the adapter was last opened with. Its trash is outside dir.
	config files.Config
	files  *files.Files
	set    adapter.Set
}

type tree = map[string]string

func newWorld(t testing.TB, content tree) *world {
	w := &world{TB: t, dir: t.TempDir()}
	for _, name := range []string{"workspace", "notes", "outside"} {
		w.must(os.Mkdir(w.path(name), 0o755))
	}
	for name, text := range content {
		w.put(name, text)
	}
	w.config.Trash = trash.Open(filepath.Join(t.TempDir(), "trash"), trash.Settings{})
	w.open(files.Root{Name: "notes", Dir: w.path("notes")})
	return w
}

// open makes the adapter anew, over the workspace and these roots.
func (w *world) open(roots ...files.Root) {
	w.config.Roots = append(roots, files.Root{Name: "workspace", Dir: w.path("workspace")})
	w.reopen()
}

func (w *world) reopen() {
	w.files = files.Open(w.config)
	w.set = w.files.Set()
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.dir, name) }

func (w *world) put(name, text string) {
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(text), 0o644))
}

func (w *world) handler(verb string) adapter.Handler {
	for _, c := range w.set.Capabilities {
		if c.Name == "files_"+verb {
			return c.Handler
		}
	}
	w.Fatalf("no files_%s", verb)
	return nil
}

func (w *world) plan(verb string, pairs ...string) adapter.Call {
	w.Helper()
	return adaptertest.Plan(w, w.handler(verb), adaptertest.Params(pairs...))
}

func (w *world) do(verb string, pairs ...string) (string, error) {
	return adaptertest.Do(w.Context(), w.handler(verb), adaptertest.Params(pairs...))
}

func (w *world) mustDo(verb string, pairs ...string) string {
	w.Helper()
	text, err := w.do(verb, pairs...)
	w.must(err)
	return text
}

func (w *world) observe(verb string, call adapter.Call) adapter.Status {
	finding, err := w.handler(verb).(adapter.Observer).Observe(w.Context(), call)
	w.must(err)
	return finding.Status
}

// tree returns every ordinary file.
func (w *world) tree() tree {
	found := tree{}
	w.must(fs.WalkDir(os.DirFS(w.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(w.path(name))
			found[name] = string(data)
		}
		return err
	}))
	return found
}

func (w *world) want(content tree) {
	w.Helper()
	if found := w.tree(); !maps.Equal(found, content) {
		w.Errorf("the files are %.80q, want %.80q", found, content)
	}
}
