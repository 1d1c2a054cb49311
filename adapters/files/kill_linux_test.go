package files_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/adapters/files"
	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/host/adapter"
)

// job is a plan for another process to run.
type job struct {
	Roots         []files.Root
	Trash, Action string
	Steps         []adapter.Planned
}

const jobVariable = "ANCIENT_TEST_FILES_JOB"

// runJob prints a line before each step.
func runJob(t *testing.T, encoded string) {
	var j job
	w := &world{TB: t}
	w.must(json.Unmarshal([]byte(encoded), &j))
	w.config = files.Config{Roots: j.Roots, Trash: trash.Open(j.Trash, trash.Settings{})}
	w.reopen()
	p := &plan{w: w, action: j.Action, earlier: adapter.Earlier{Steps: j.Steps}}
	for i, step := range j.Steps {
		fmt.Println("step")
		_, err := w.handler(step.Capability).Run(t.Context(), p.call(i))
		w.must(err)
	}
}

// killDuring runs p in another process, which it kills a moment into step i.
func (p *plan) killDuring(i int, moment time.Duration) {
	w := p.w
	encoded, err := json.Marshal(job{w.config.Roots, w.config.Trash.Store(""), p.action, p.earlier.Steps[:i+1]})
	w.must(err)
	child := exec.Command(os.Args[0], "-test.run=^TestUndoReturnsTheStartAfterAKill$")
	child.Env = append(os.Environ(), jobVariable+"="+string(encoded))
	out, err := child.StdoutPipe()
	w.must(err)
	w.must(child.Start())
	lines := bufio.NewScanner(out)
	for range i + 1 {
		if !lines.Scan() || lines.Text() != "step" {
			w.Errorf("the process said %q", lines.Text())
		}
	}
	time.Sleep(moment)
	w.must(child.Process.Kill())
	_ = child.Wait() // it was killed
	p.ran = i
	w.must(w.config.Trash.RemoveAbandoned())
}

func TestUndoReturnsTheStartAfterAKill(t *testing.T) {
	if encoded := os.Getenv(jobVariable); encoded != "" {
		runJob(t, encoded)
		return
	}
	steps := []struct {
		verb   string
		params args
	}{
		{"write", args{"path": "a", "content": "new"}},
		{"write", args{"path": "one/two/b", "content": "new"}},
		{"move", args{"from": "box", "to": "other:new/"}},
		{"copy", args{"from": "other:new/box", "to": "three/copy"}},
		{"move", args{"from": "a", "to": "other:"}},
		{"delete", args{"path": "other:new", "recursive": true}},
	}
	moments := rand.New(rand.NewPCG(16, 0))
	for round := range 8 * len(steps) {
		w := newWorld(t, tree{"workspace/a": "old", "workspace/box/b": strings.Repeat("b", 1<<19), "workspace/box/in/c": "c"})
		other, p := w.otherDisk(), w.newPlan()
		start := w.snapshot(other)
		for _, step := range steps {
			w.must(p.add(step.verb, step.params))
		}
		p.killDuring(round%len(steps), time.Duration(moments.IntN(20<<(round/len(steps))))*2*time.Microsecond)
		if undo := p.undo(); len(undo.earlier.Steps) == 0 { // a temporary file may have moved this time
			start[w.path("workspace")] = w.snapshot()[w.path("workspace")]
		}
		w.wantSame(start, other)
	}
}
