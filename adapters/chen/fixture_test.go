package chen_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/ancientos/ancient/adapters/chen"
	"github.com/ancientos/ancient/adapters/chen/chentest"
	"github.com/ancientos/ancient/host/adapter"
)

const (
	title    = "Pioneer.One.S01E02.1080p.x264-VODO"
	filed    = "Pioneer One/Season 01/Pioneer One - S01E02.mkv"
	request  = `{"show":"pioneer one","season":1,"episode":2}`
	size     = 300_000
	patience = 2 * time.Minute
)

// The steps.
const (
	download = iota
	promote
	scan
	stop
)

// world is the stand-ins, with one release on offer.
type world struct {
	*chentest.World
	t       *testing.T
	release chentest.Release
}

func newWorld(t *testing.T, options chentest.Options) *world {
	t.Helper()
	stands, err := chentest.New(t.TempDir(), options)
	must(t, err)
	t.Cleanup(stands.Close)
	w := &world{World: stands, t: t}
	w.offer(chentest.Episode(title, size))
	return w
}

// offer lists releases, of which the first is the one expected in the library.
func (w *world) offer(releases ...chentest.Release) {
	w.release = releases[0]
	w.Indexer.Offer(releases...)
}

// files returns every file in the library, hidden ones too.
func (w *world) files() (names []string) {
	must(w.t, fs.WalkDir(os.DirFS(w.Library), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func (w *world) put(name, content string) {
	must(w.t, chentest.Release{Files: []chentest.File{{Name: name, Data: []byte(content)}}}.Write(w.Library))
}

func (w *world) wantFile(path string, want []byte) {
	w.t.Helper()
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		w.t.Fatalf("%s has %d bytes that are not the %d expected: %v", path, len(got), len(want), err)
	}
}

func (w *world) downloaded() string {
	return filepath.Join(w.Downloads, "ancient-"+w.release.Hash()[:12], w.release.Files[0].Name)
}

// wantAcquired checks for one download, intact, and for the video as the one new file.
func (w *world) wantAcquired(name string, others int) {
	w.t.Helper()
	w.wantFile(filepath.Join(w.Library, name), w.release.Files[0].Data)
	w.wantFile(w.downloaded(), w.release.Files[0].Data)
	same(w.t, "files in the library", len(w.files()), 1+others)
	same(w.t, "torrents added", w.QBittorrent.Requests("/add"), 1)
	transfers := w.QBittorrent.Transfers()
	if state := transfers[len(transfers)-1].State; state != "stoppedUP" && state != "pausedUP" {
		w.t.Fatalf("the torrent is %s", state)
	}
}

type handler interface {
	adapter.Handler
	adapter.Checker
	adapter.Rechecker
	adapter.Observer
}

func configure(text string, secrets *adapter.Secrets) (adapter.Set, error) {
	var config struct{ Chen chen.Settings }
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&config); err != nil {
		return adapter.Set{}, err
	}
	return chen.New(config.Chen, secrets)
}

// job calls the adapter as Meepo does, with a new handler for every call, so
// that nothing can be carried from one to the next except in the steps.
type job struct {
	*world
	config, params, action string
	steps                  []adapter.Step
}

func (w *world) job(settings ...string) *job {
	return &job{world: w, config: w.TOML(settings...), params: request, action: "act_0123456789ab"}
}

func (j *job) handler() handler {
	set, err := configure(j.config, nil)
	must(j.t, err)
	return set.Capabilities[0].Handler.(handler)
}

func (j *job) tryPlan() (err error) {
	j.steps, err = j.handler().Plan(j.t.Context(), adapter.Request{Params: json.RawMessage(j.params)})
	return err
}

func (j *job) plan() *job {
	j.t.Helper()
	must(j.t, j.tryPlan())
	return j
}

func (j *job) call(step int) adapter.Call {
	return adapter.Call{Request: adapter.Request{Params: json.RawMessage(j.params)}, Action: j.action, Step: j.steps[step]}
}

func (j *job) recheck(step int) (adapter.Step, error) {
	return j.handler().Recheck(j.t.Context(), j.call(step))
}

func (j *job) run(step int) error {
	_, err := j.handler().Run(j.t.Context(), j.call(step))
	return err
}

func (j *job) observe(step int, recovering bool) adapter.Status {
	j.t.Helper()
	call := j.call(step)
	call.Recovering = recovering
	finding, err := j.handler().Observe(j.t.Context(), call)
	must(j.t, err)
	return finding.Status
}

// start rechecks a step, which must not have drifted, and runs it.
func (j *job) start(step int) {
	j.t.Helper()
	now, err := j.recheck(step)
	must(j.t, err)
	same(j.t, "the rechecked step", now, j.steps[step])
	must(j.t, j.run(step))
}

// finish takes steps to their end.
func (j *job) finish(steps ...int) {
	j.t.Helper()
	for _, step := range steps {
		j.start(step)
		eventually(j.t, "the step ends", func() bool { return j.observe(step, false) != adapter.Underway })
		same(j.t, j.steps[step].Op, j.observe(step, false), adapter.Done)
	}
}

// drift expects a step to have changed, and approves the remaining steps as they now are.
func (j *job) drift(step int) adapter.Step {
	j.t.Helper()
	was, expected := j.steps[step], adapter.Expected{}
	for i := step; i < len(j.steps); i++ {
		call := j.call(i)
		call.Ahead, call.Expected = i > step, expected
		now, err := j.handler().Recheck(j.t.Context(), call)
		must(j.t, err)
		j.steps[i] = now
		for _, effect := range now.Effects {
			expected[effect.Subject] = effect.Value
		}
	}
	if reflect.DeepEqual(was, j.steps[step]) {
		j.t.Fatal("the step has not drifted")
	}
	return j.steps[step]
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in %q", part, text)
		}
	}
}

func holdsNoKey(t *testing.T, text string) {
	t.Helper()
	for _, key := range []string{chentest.IndexerKey, chentest.Password, chentest.MediaToken, "apikey="} {
		if strings.Contains(text, key) {
			t.Fatalf("%s is in %.2000q", key, text)
		}
	}
}

// failsWith expects an error of one type, with those words and no key.
func failsWith[E error](t *testing.T, err error, parts ...string) {
	t.Helper()
	if _, ok := errors.AsType[E](err); !ok {
		t.Fatalf("got %T (%v), want %T", err, err, *new(E))
	}
	contains(t, err.Error(), parts...)
	holdsNoKey(t, err.Error())
}

var (
	unavailable = failsWith[*adapter.Unavailable]
	waits       = failsWith[*adapter.Wait]
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for began := time.Now(); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > patience {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
