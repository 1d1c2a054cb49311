package evidence_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
)

// tree describes all that is under dir.
func tree(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		must(t, err)
		if target, err := os.Readlink(path); err == nil {
			all[path[len(dir):]] = "-> " + target
		} else {
			content, _ := os.ReadFile(path) // a folder has none
			all[path[len(dir):]] = fmt.Sprint(info.Mode(), info.ModTime().Unix(), " ", string(content))
		}
		return nil
	}))
	return all
}

func TestWhatBackupAcceptsRestoreBringsBackWhole(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse these names")
	}
	h, outside := apptest.Start(t, ""), filepath.Join(t.TempDir(), "outside")
	h.Stop()
	must(t, os.WriteFile(outside, []byte("not the home's"), 0o600))
	for _, dir := range []string{h.Home.Workspace(), h.Home.Trash()} {
		for name, mode := range map[string]fs.FileMode{
			"caf\xe9.txt": 0o644, "\xfc/ber": 0o400, `back\slash`: 0o755, "line\nbreak": 0o600, ".new-idea": 0o640, "a/.work-b/ c ": 0o600,
		} {
			must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o750))
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(name), mode))
		}
		must(t, os.MkdirAll(filepath.Join(dir, "empty", "too"), 0o755))
		for name, target := range map[string]string{"near": "a", "far": outside, "dangling": "gone\xff", "empty/up": ".."} {
			must(t, os.Symlink(target, filepath.Join(dir, name)))
		}
	}
	backup, restored := filepath.Join(t.TempDir(), "backup.zip"), home.Home{Dir: t.TempDir()}
	_, err := evidence.Backup(t.Context(), h.Home, backup)
	must(t, err)
	if _, problem, status := apptest.NewProcess(t, restored).Run("restore", backup); status != 0 {
		t.Fatal(problem)
	}
	for _, dir := range []func(home.Home) string{home.Home.Workspace, home.Home.Trash} {
		if want, got := tree(t, dir(h.Home)), tree(t, dir(restored)); !maps.Equal(want, got) {
			t.Errorf("backed up\n%q\nrestored\n%q", want, got)
		}
	}
}

func TestNoEntryOfABackupIsWrittenThroughALink(t *testing.T) {
	outside := t.TempDir()
	for _, names := range [][]string{{"workspace/a", "workspace/a/b"}, {"workspace/../../b"}, {"ancient.db"}} {
		file, err := os.Create(filepath.Join(t.TempDir(), "forged.zip"))
		must(t, err)
		archive := zip.NewWriter(file)
		must(t, archive.SetComment("ancient backup 1"))
		for _, name := range names {
			header := &zip.FileHeader{Name: name}
			header.SetMode(fs.ModeSymlink | 0o777)
			entry, err := archive.CreateHeader(header)
			must(t, err)
			_, err = entry.Write([]byte(outside))
			must(t, err)
		}
		must(t, errors.Join(archive.Close(), file.Close()))
		if _, err := evidence.UnpackBackup(t.Context(), file.Name(), home.Home{Dir: t.TempDir()}); err == nil || len(tree(t, outside)) > 1 {
			t.Errorf("%q was unpacked", names)
		}
	}
}
