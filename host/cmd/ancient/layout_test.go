package main_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

const module = "github.com/ancientos/ancient/"

// mayImport lists, for the longest matching folder, the parts of this module that its code may use.
var mayImport = map[string][]string{
	"wasm":             {"wasm"},
	"host":             {"wasm", "host"},
	"host/inquiry":     {"wasm", "host/inquiry", "host/history"},
	"host/counsel":     {"wasm", "host/adapter"},
	"host/cmd/ancient": {"wasm", "host", "adapters", "ws", "plugins"},
	"adapters":         {"adapters", "host/adapter", "wasm/card"},
	"ws":               {"ws", "host/kernel", "host/feed", "wasm/card", "wasm/wire"},
	"plugins":          {"plugins"},
	"build":            {"wasm", "host", "adapters", "ws", "plugins", "build"},
}

// The core has no I/O, clock or randomness, and stays small.
var notInTheCore = []string{"os", "net", "time", "math/rand", "crypto", "syscall", "fmt", "regexp", "reflect", "encoding/json"}

func under(folders []string, name string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") })
}

func TestEachFolderImportsOnlyWhatItMay(t *testing.T) {
	checkout, checked := os.DirFS(apptest.Checkout()), 0
	err := fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && slices.Contains([]string{"node_modules", "testdata", ".git", "peers", "faults"}, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(checkout, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if !allowed(path.Dir(name), imported) {
				t.Errorf("%s imports %s", name, imported)
			}
			checked++
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

// A question cannot act, because nothing that could is linked into the code that answers.
func TestTheQuestionPathCannotReachAnythingThatActs(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "./host/inquiry")
	list.Dir = apptest.Checkout()
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range strings.Fields(string(output)) {
		ours, isOurs := strings.CutPrefix(name, module)
		if isOurs && !under(mayImport["host/inquiry"], ours) || under([]string{"os/exec", "net", "database/sql", "modernc.org", "plugin"}, name) {
			t.Errorf("host/inquiry depends on %s", name)
		}
	}
}

func allowed(dir, imported string) bool {
	folder := dir
	for mayImport[folder] == nil && folder != "." {
		folder = path.Dir(folder)
	}
	if ours, ok := strings.CutPrefix(imported, module); ok {
		wiring := under([]string{"host/cmd"}, ours) && folder != "host/cmd/ancient" && folder != "build"
		return under(mayImport[folder], ours) && !wiring
	}
	if imported == "nhooyr.io/websocket" {
		return dir == "ws/socket" || folder == "build" || strings.HasSuffix(dir, "test")
	}
	return folder != "wasm" || !strings.Contains(imported, ".") && !under(notInTheCore, imported)
}
