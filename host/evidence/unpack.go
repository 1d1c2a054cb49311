package evidence

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/home"
)

// longestLink is the longest target of a link that any system allows.
const longestLink = 32 << 10

// Unpacked is a file, link or folder of a backup. A folder does not have its
// mode and time yet, since files are still to be moved out of it.
type Unpacked struct {
	Name     string
	Mode     fs.FileMode
	Modified time.Time
}

// UnpackBackup writes a backup into an empty folder, and lists what it holds
// beside the log and its keys.
func UnpackBackup(ctx context.Context, file string, into home.Home) ([]Unpacked, error) {
	archive, err := zip.OpenReader(file)
	if errors.Is(err, zip.ErrFormat) {
		return nil, fmt.Errorf("%s is not a backup, or is cut short", file)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = archive.Close() }() // it wrote nothing
	if archive.Comment != backupMark {
		return nil, fmt.Errorf("%s is not a backup that this release of Ancient can read", file)
	}
	files, err := unpack(ctx, archive.File, into.Dir)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be restored: %w", file, err)
	}
	return files, nil
}

func unpack(ctx context.Context, entries []*zip.File, dir string) (files []Unpacked, err error) {
	log := []string{inHome.Database(), inHome.Checkpoint(), inHome.SigningKey(), inHome.PublicKey()}
	// Every folder is made before any link, so that no entry is written through one.
	for _, entry := range entries {
		file := Unpacked{strings.TrimSuffix(entry.Name, "/"), restoredMode(entry), entry.Modified}
		top, _, _ := strings.Cut(file.Name, "/")
		ofLog := slices.Contains(log, top)
		if path.Clean(file.Name) != file.Name || top == "." || !filepath.IsLocal(file.Name) || neverBackedUp(top) || ofLog && (top != file.Name || !file.Mode.IsRegular()) {
			return nil, fmt.Errorf("it holds %q, which no backup does", entry.Name)
		}
		if err := os.MkdirAll(filepath.Join(dir, path.Dir(entry.Name)), 0o700); err != nil {
			return nil, err
		}
		if !ofLog {
			files = append(files, file)
		}
	}
	for _, entry := range entries {
		if err := cmp.Or(ctx.Err(), extract(entry, filepath.Join(dir, entry.Name))); err != nil {
			return nil, fmt.Errorf("%q: %w", entry.Name, err)
		}
	}
	return files, nil
}

// restoredMode keeps Ancient's own files private, whatever they were.
func restoredMode(entry *zip.File) fs.FileMode {
	mode := entry.Mode()
	if UsersFile(entry.Name) {
		return mode.Type() | mode.Perm()
	}
	return mode.Type() | mode&0o100 | 0o600
}

func extract(entry *zip.File, path string) error {
	mode := restoredMode(entry)
	if mode.IsDir() {
		return nil
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // reading to the end has checked the sum
	if mode.Type() == fs.ModeSymlink {
		target, err := io.ReadAll(io.LimitReader(content, longestLink))
		if err != nil {
			return err
		}
		return os.Symlink(string(target), path)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chmod(mode.Perm()), os.Chtimes(path, time.Time{}, entry.Modified), file.Sync(), file.Close())
}
