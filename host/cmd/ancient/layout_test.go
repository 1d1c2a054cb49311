package main_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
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
	"ws":               {"ws", "host/kernel", "host/feed", "wasm/card", "wasm/command", "wasm/wire"},
	"plugins":          {"plugins"},
	"build":            {"wasm", "host", "adapters", "ws", "plugins", "build"},
}

// The core has no I/O, clock or randomness, and stays small.
var notInTheCore = []string{"os", "net", "time", "math/rand", "crypto", "syscall", "fmt", "regexp", "reflect", "encoding/json"}

func under(folders []string, name string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") })
}

// sources parses the module's code, without its tests, by path.
func sources(t *testing.T) map[string]*ast.File {
	checkout, files := os.DirFS(apptest.Checkout()), map[string]*ast.File{}
	err := fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{"node_modules", "testdata", ".git", "peers", "faults", "noxtest"}, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(checkout, name)
		if err == nil {
			files[name], err = parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("parsed %d files: %v", len(files), err)
	}
	return files
}

func TestEachFolderImportsOnlyWhatItMay(t *testing.T) {
	for name, file := range sources(t) {
		for _, spec := range file.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); !allowed(path.Dir(name), imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
	}
}

// The kernel, the views and the bridge to the question path can all get a registry
// entry. None of them may take its Handler, and only Meepo's dispatch runs one.
func TestOnlyTheGateTouchesAHandler(t *testing.T) {
	mayTouch := []string{"host/meepo", "host/rubick", "host/plugin", "adapters", "build"}
	var running []string
	for name, file := range sources(t) {
		ast.Inspect(file, func(node ast.Node) bool {
			if isHandlerField(file, node) && !under(mayTouch, name) {
				t.Errorf("%s takes a capability's Handler", name)
			}
			if call, ok := node.(*ast.SelectorExpr); ok && call.Sel.Name == "Run" && isHandlerField(file, call.X) && under([]string{"host"}, name) {
				running = append(running, name)
			}
			return true
		})
	}
	if !slices.Equal(running, []string{"host/meepo/dispatch.go"}) {
		t.Errorf("handlers are run in %q, want one place in Meepo's dispatch", running)
	}
}

// isHandlerField matches x.Handler, but not a package's type such as http.Handler, or slog.Default().Handler.
func isHandlerField(file *ast.File, node ast.Node) bool {
	selector, ok := node.(*ast.SelectorExpr)
	if !ok || selector.Sel.Name != "Handler" {
		return false
	}
	owner := types.ExprString(selector.X)
	return owner != "slog.Default()" && !slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
		return path.Base(strings.Trim(spec.Path.Value, `"`)) == owner
	})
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
