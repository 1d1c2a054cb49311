package plugin_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/plugin/plugintest"
)

func TestReplayTouchesNothingAndFindsDifferences(t *testing.T) {
	w := newWorld(t)
	replayer := plugin.NewReplayer(w.module)
	defer replayer.Close()
	result, err := w.run("unruly_hasty", args{"do": "load spin"})
	contains(t, fmt.Sprint(err), "time limit")
	w.must(replayer.Replay(t.Context(), result.Trace))

	result, err = w.run("unruly", args{"do": "load http write save chance", "method": "POST", "path": "/write/a", "folder": "data"})
	contains(t, fmt.Sprint(err), "leaves the folder")
	w.must(replayer.Replay(t.Context(), result.Trace))

	result, err = w.run("unruly", args{"do": "write read save chance", "path": "a", "folder": "data", "value": "kept"})
	w.must(err)
	if again := w.output("unruly", args{"do": "chance"}); again[:10] == result.Text[:10] {
		t.Errorf("two actions drew the same number: %s", again)
	}
	w.must(os.Remove(filepath.Join(w.data, "a")))
	kept, err := os.ReadFile(filepath.Join(w.home.Modules(), plugin.TraceModule(result.Trace)+".wasm"))
	w.must(err)
	w.must(plugin.Replay(t.Context(), kept, result.Trace))
	if left, _ := os.ReadDir(w.data); len(left) > 0 || w.requests.Load() != 1 {
		t.Errorf("replays left %v and made %d requests", left, w.requests.Load()-1)
	}

	otherSeed := `"seed":"` + base64.StdEncoding.EncodeToString(make([]byte, 32))
	reseeded := regexp.MustCompile(`"seed":"[^"]*`).ReplaceAll(result.Trace, []byte(otherSeed))
	contains(t, fmt.Sprint(replayer.Replay(t.Context(), reseeded)), "now ends with")
	edited := bytes.Replace(result.Trace, []byte("kept"), []byte("lost"), 1)
	contains(t, fmt.Sprint(replayer.Replay(t.Context(), edited)), "request 1 was")
	contains(t, fmt.Sprint(plugin.Replay(t.Context(), plugintest.Variant(kept, "x"), result.Trace)), "has the hash")
	contains(t, fmt.Sprint(plugin.Replay(t.Context(), kept, []byte("{}"))), "not the trace")
}
