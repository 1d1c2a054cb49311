package chen

import (
	"context"
	"os"
	"path"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/ancientos/ancient/adapters/chen/internal/release"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// scanDeadline outlasts a scan of a whole library that was begun first.
const scanDeadline = 6 * time.Hour

// scan is the third step: the media server lists that very file.
type scan struct{ job }

func (s scan) recheck(ctx context.Context) (adapter.Step, error) {
	destination := s.inherited(factDestination)
	name, ok := s.inLibrary(destination)
	if !ok {
		return adapter.Step{}, s.gone()
	}
	if !s.Ahead {
		if _, _, err := s.promoted(); err != nil {
			return adapter.Step{}, err
		}
		if err := s.server.Probe(ctx); err != nil {
			return adapter.Step{}, err
		}
	}
	step := adapter.Step{
		Op:         opScan,
		Summary:    "Ask " + s.serverName + " to scan, and wait until it lists that file",
		Facts:      facts(factDestination, destination),
		Targets:    []string{s.serverName + " folder " + s.served.Join(path.Dir(name))},
		Undo:       "Nothing to undo.",
		Deadline:   scanDeadline,
		Repeatable: true,
	}
	if listed := s.served.Join(name); listed != destination {
		step.Facts = append(step.Facts, adapter.Fact{Subject: factListedAs, Value: listed})
	}
	return step, nil
}

// promoted finds the file that the previous step left, and when its folder last changed.
func (s scan) promoted() (name string, at time.Time, err error) {
	name, ok := s.inLibrary(s.Step.Fact(factDestination))
	folder := s.library.Path(path.Dir(name))
	info, err := os.Stat(folder)
	if !ok || err != nil {
		return "", at, s.gone()
	}
	entries, _ := os.ReadDir(folder) // unreadable is as good as gone
	for _, entry := range entries {
		found := path.Join(path.Dir(name), entry.Name())
		unextended := strings.TrimSuffix(found, path.Ext(found)) + unknownExtension
		if release.IsVideo(found) && (sameName(found, name) || sameName(unextended, name)) {
			return found, info.ModTime(), nil
		}
	}
	return "", at, s.gone()
}

// sameName allows for file systems and servers that store accents decomposed.
func sameName(a, b string) bool { return norm.NFC.String(a) == norm.NFC.String(b) }

func (s scan) gone() error {
	return adapter.Lacks(card.NeedsTarget, "%s is no longer in the library", s.inherited(factDestination)).
		Remedy("Ask for the episode again: the download is kept, and is still seeding.")
}

func (s scan) run(ctx context.Context) (string, error) {
	name, _, err := s.promoted()
	if err != nil {
		return "", err
	}
	folder := s.served.Join(path.Dir(name))
	if err := s.server.Scan(ctx, folder); err != nil {
		return "", err
	}
	return s.serverName + " accepted a scan of " + folder, nil
}

func (s scan) observe(ctx context.Context) (adapter.Finding, error) {
	name, at, err := s.promoted()
	if err != nil {
		return adapter.Finding{Status: adapter.Absent, Detail: adapter.AsUnavailable(err).Missing}, nil
	}
	show, _, _ := strings.Cut(name, "/")
	files, err := s.server.Files(ctx, s.episode, s.served.Join(show))
	if err != nil {
		return adapter.Finding{}, err
	}
	for _, file := range files {
		if listed, ok := s.served.Within(file); ok && sameName(listed, name) {
			return adapter.Finding{Status: adapter.Done, Detail: s.serverName + " lists " + file}, nil
		}
	}
	if s.Recovering {
		return adapter.Finding{Status: adapter.Absent, Detail: "the scan may not have been requested"}, nil
	}
	return adapter.Finding{
		Status: adapter.Underway,
		Detail: "waiting for " + s.serverName + " to list the file",
		After:  pollInterval(2*int64(time.Since(at).Seconds()), time.Minute),
	}, nil
}
