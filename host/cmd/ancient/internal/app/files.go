package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ancientos/ancient/adapters/files"
	"github.com/ancientos/ancient/adapters/files/trash"
	"github.com/ancientos/ancient/adapters/system"
	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/config"
)

// checkFolder refuses a folder through which an action could become the operator.
func (s *Setup) checkFolder(dir string) error {
	if !filepath.IsAbs(dir) {
		return fmt.Errorf("%q is not an absolute path", dir)
	}
	if s.home.Exposes(dir) {
		return fmt.Errorf("%s would expose Ancient's own home, %s: name a narrower folder", dir, s.home.Dir)
	}
	return nil
}

func (s *Setup) addFiles() error {
	if _, err := os.Stat(s.home.Workspace()); err == nil && s.home.Exposes(s.home.Workspace()) {
		return fmt.Errorf("%s leads to a folder that holds Ancient's own files", s.home.Workspace())
	}
	roots := []files.Root{{Name: files.Workspace, Dir: s.home.Workspace()}}
	for _, name := range slices.Sorted(maps.Keys(s.Files.Roots)) {
		clean, err := access.Name(name)
		if slices.ContainsFunc(roots, func(r files.Root) bool { return r.Name == clean }) {
			err = fmt.Errorf("there is already a root named %q", clean)
		}
		if err = cmp.Or(err, s.checkFolder(s.Files.Roots[name])); err != nil {
			return config.In("files.roots", err)
		}
		roots = append(roots, files.Root{Name: clean, Dir: s.Files.Roots[name]})
	}
	var shared []string
	for _, name := range slices.Sorted(maps.Keys(s.MCP)) {
		shared = append(shared, s.MCP[name].Folders()...)
	}
	s.files = files.Open(files.Config{
		Roots: roots, Trash: trash.Open(s.home.Trash(), s.Files.Trash), Secrets: s.Registry.Secrets, Shared: shared,
	})
	s.Registry.Add(s.files.Set())
	s.Registry.Add(system.New())
	return nil
}

// tendTrash removes what a crash left, and then what has been kept long enough.
func (a *App) tendTrash() {
	trash.Tend(a.ctx, a.home.Trash(), func(err error) { slog.Warn("the trash could not be cleaned up", "error", err) })
}

// keeper lets the files adapter pin and keep the files that a command touches.
type keeper struct{ *files.Files }

func (k keeper) Pin(ctx context.Context, call adapter.Call, step *adapter.Step, paths []string) error {
	var touches []files.Touch
	for _, path := range paths {
		touches = append(touches, files.Touch{Path: path})
	}
	return k.Files.Pin(ctx, call, step, touches)
}
