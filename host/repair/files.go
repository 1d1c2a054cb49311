package repair

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
)

// placeFiles gives another home all of the backup's files. Its own home gets
// only those that it lacks, since an older configuration could bring back a
// power that was taken away; and no plugin or user's file that was deleted.
func (r *Restoration) placeFiles(b *rebuild) (left []string, err error) {
	var folders []evidence.Unpacked
	for _, file := range r.files {
		top, _, _ := strings.Cut(file.Name, "/")
		if r.Own && (evidence.UsersFile(file.Name) || top == inHome.Plugins() || r.has(file.Name)) {
			if !file.Mode.IsDir() && (top == inHome.Plugins() || file.Name == inHome.Config()) && !r.alike(file.Name) {
				left = append(left, file.Name)
			}
			continue
		}
		if file.Mode.IsDir() {
			folders = append(folders, file)
			err = r.makeFolder(b, file.Name)
		} else {
			err = r.placeFile(b, file.Name)
		}
		if err != nil {
			return left, err
		}
	}
	// Last and deepest first, since a folder may be read-only and each entry changes its time.
	for _, folder := range slices.Backward(folders) {
		dir := filepath.Join(r.home.Dir, folder.Name)
		if err := errors.Join(home.SyncDir(dir), os.Chtimes(dir, time.Time{}, folder.Modified), os.Chmod(dir, folder.Mode.Perm())); err != nil {
			return left, err
		}
	}
	return left, nil
}

func (r *Restoration) has(name string) bool {
	_, err := os.Lstat(filepath.Join(r.home.Dir, name))
	return !errors.Is(err, fs.ErrNotExist)
}

func (r *Restoration) placeFile(b *rebuild, name string) error {
	if err := r.makeFolder(b, path.Dir(name)); err != nil {
		return err
	}
	if err := b.moveAside(name); err != nil {
		return err
	}
	return os.Rename(filepath.Join(r.backup.Dir, name), filepath.Join(r.home.Dir, name))
}

// makeFolder makes a folder of the home, and moves aside what is in its way. It
// follows a link only at the top, where the operator may have put one.
func (r *Restoration) makeFolder(b *rebuild, name string) error {
	if name == "." {
		return nil
	}
	if err := r.makeFolder(b, path.Dir(name)); err != nil {
		return err
	}
	folder, stat := filepath.Join(r.home.Dir, name), os.Lstat
	if path.Dir(name) == "." {
		stat = os.Stat
	}
	if info, err := stat(folder); err == nil && info.IsDir() {
		return nil
	}
	if err := b.moveAside(name); err != nil {
		return err
	}
	return os.Mkdir(folder, 0o700)
}
