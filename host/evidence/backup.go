package evidence

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// backupMark is the comment of a backup's archive.
const backupMark = "ancient backup 1"

// inHome gives the names that files have in a home, and so in a backup.
var inHome home.Home

// BackupReport is the report on the log as it was copied.
type BackupReport struct {
	Report
	// Skipped are the pipes, sockets and devices in the home, which hold no data.
	Skipped []string `json:"skipped,omitempty"`
}

// Backup writes a home, beside a server or not, to a new file, without the
// folders in leaveOut. It needs to write nothing in the home.
// A broken log is not backed up.
func Backup(ctx context.Context, h home.Home, file string, leaveOut ...string) (report BackupReport, err error) {
	if err := Require(h); err != nil {
		return report, err
	}
	if _, err := zeus.SoundKeys(h); err != nil {
		return report, fmt.Errorf("the backup could not be restored without the evidence keys: %w", err)
	}
	dir, remove, err := backupScratch(h, file)
	if err != nil {
		return report, err
	}
	defer remove()
	copied := home.Home{Dir: dir}
	err = writeZip(file, func(archive *zip.Writer) error {
		if err := copyLog(ctx, h, copied); err != nil {
			return fmt.Errorf("the evidence cannot be copied: %w", err)
		}
		if report.Report, err = Verify(ctx, copied, ""); err != nil {
			return err
		} else if !report.Intact {
			return fmt.Errorf("the evidence log is broken, so no backup was made: %s", strings.ReplaceAll(report.Problem, dir, h.Dir))
		}
		files := homeArchive{ctx: ctx, archive: archive, dir: h.Dir}
		defer func() { report.Skipped = files.skipped }()
		return errors.Join(
			archive.SetComment(backupMark),
			addFile(archive, inHome.Checkpoint(), copied.Checkpoint()),
			addFile(archive, inHome.Database(), copied.Database()),
			files.addAll(leaveOut),
		)
	})
	return report, err
}

// backupScratch prefers the home, because the backup may be going to a network
// file system, where SQLite does not work.
func backupScratch(h home.Home, file string) (dir string, remove func(), err error) {
	if room, err := h.Room(); err == nil && !room.Critical() && room.Free > 2*room.Store {
		if dir, remove, err := h.Scratch(); err == nil {
			return dir, remove, nil
		}
	}
	if dir, remove, err = (home.Home{Dir: filepath.Dir(file)}).Scratch(); err != nil {
		err = fmt.Errorf("%s cannot be written: %w", file, errors.Unwrap(err))
	}
	return dir, remove, err
}

// copyLog copies the checkpoint first, so that the store is never the older of the two.
func copyLog(ctx context.Context, from, to home.Home) error {
	for _, name := range []string{inHome.PublicKey(), inHome.Checkpoint()} {
		data, err := os.ReadFile(filepath.Join(from.Dir, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(to.Dir, name), data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	db, err := store.OpenReadOnly(from.Database())
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "VACUUM INTO ?", to.Database())
	return errors.Join(err, db.Close())
}

// neverBackedUp reports whether a name at the top of a home is temporary, or belongs to this machine.
func neverBackedUp(name string) bool {
	return slices.Contains([]string{inHome.Cache(), inHome.Reserve(), "ancient.lock", "server.json"}, name) ||
		slices.ContainsFunc([]string{home.ScratchPrefix, ".new-", home.ReplacedPrefix, inHome.Database() + "-"}, func(prefix string) bool {
			return strings.HasPrefix(name, prefix)
		})
}

// UsersFile reports whether a name in a backup is one that actions make. Those
// are kept exactly: links as links, and each with its mode.
func UsersFile(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return top == inHome.Workspace() || top == inHome.Trash()
}

// homeArchive adds a home's files, all but its log, to an archive.
type homeArchive struct {
	ctx     context.Context
	archive *zip.Writer
	dir     string
	skipped []string
}

func (a *homeArchive) addAll(leaveOut []string) error {
	return a.addEntries(".", func(name string) bool {
		return neverBackedUp(name) || name == inHome.Database() || name == inHome.Checkpoint() || slices.Contains(leaveOut, filepath.Join(a.dir, name))
	})
}

func (a *homeArchive) addEntries(folder string, leaveOut func(name string) bool) error {
	entries, err := os.ReadDir(filepath.Join(a.dir, folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if leaveOut(name) {
			continue
		}
		if err := cmp.Or(a.ctx.Err(), a.add(name)); err != nil && !errors.Is(err, fs.ErrNotExist) { // or it was removed meanwhile
			return err
		}
	}
	return nil
}

func (a *homeArchive) add(name string) error {
	file := filepath.Join(a.dir, name)
	info, err := os.Lstat(file)
	if err != nil {
		return err
	}
	// The operator may have linked a folder of the home, or one of Ancient's own
	// files, to somewhere else. A link that an action could have made is never followed.
	if target, err := os.Stat(file); err == nil && (path.Dir(name) == "." || !UsersFile(name) && target.Mode().IsRegular()) {
		info = target
	}
	switch info.Mode().Type() {
	case 0:
		return addFile(a.archive, name, file)
	case fs.ModeDir:
		if _, err := createEntry(a.archive, name+"/", info); err != nil {
			return err
		}
		return a.addEntries(name, func(name string) bool { return !UsersFile(name) && strings.HasPrefix(path.Base(name), ".new-") })
	case fs.ModeSymlink:
		return addLink(a.archive, name, file, info)
	}
	a.skipped = append(a.skipped, name)
	return nil
}
