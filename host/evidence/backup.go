package evidence

import (
	"archive/zip"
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

// Backup writes a home, beside a server or not, to a new file, and returns the
// report on the log as it was copied. A broken log is not backed up.
func Backup(ctx context.Context, h home.Home, file string, workspace bool) (report Report, err error) {
	if err := Require(h); err != nil {
		return report, err
	}
	if _, err := zeus.SoundKeys(h); err != nil {
		return report, fmt.Errorf("the backup could not be restored without the evidence keys: %w", err)
	}
	dir, remove, err := scratch(h)
	if err != nil {
		return report, err
	}
	defer remove()
	copied := home.Home{Dir: dir}
	err = writeZip(file, func(archive *zip.Writer) error {
		if err := copyLog(ctx, h, copied); err != nil {
			return fmt.Errorf("the evidence cannot be copied: %w", err)
		}
		if report, err = Verify(ctx, copied, ""); err != nil {
			return err
		} else if !report.Intact {
			return fmt.Errorf("the evidence log is broken, so no backup was made: %s", strings.ReplaceAll(report.Problem, dir, h.Dir))
		}
		return errors.Join(
			archive.SetComment(backupMark),
			addFile(archive, inHome.Checkpoint(), copied.Checkpoint()),
			addFile(archive, inHome.Database(), copied.Database()),
			addHome(ctx, archive, h, workspace),
		)
	})
	return report, err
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

// ofThisRun reports whether a name at the top of a home has no place in another.
func ofThisRun(name string) bool {
	return slices.Contains([]string{inHome.Cache(), "ancient.lock", "server.json"}, name) ||
		slices.ContainsFunc([]string{".work-", ".new-", asidePrefix, inHome.Database() + "-"}, func(prefix string) bool {
			return strings.HasPrefix(name, prefix)
		})
}

// addHome adds all but the log. It follows links, except those in the workspace, which actions can reach.
func addHome(ctx context.Context, archive *zip.Writer, h home.Home, workspace bool) error {
	entries, err := os.ReadDir(h.Dir)
	if err != nil {
		return err
	}
	for _, top := range entries {
		inWorkspace := top.Name() == inHome.Workspace()
		if ofThisRun(top.Name()) || top.Name() == inHome.Database() || top.Name() == inHome.Checkpoint() || inWorkspace && !workspace {
			continue
		}
		err := fs.WalkDir(os.DirFS(h.Dir), top.Name(), func(name string, entry fs.DirEntry, err error) error {
			if err == nil && (!inWorkspace || entry.Type().IsRegular()) && !strings.HasPrefix(path.Base(name), ".new-") {
				file := filepath.Join(h.Dir, filepath.FromSlash(name))
				if info, statErr := os.Stat(file); statErr == nil && info.Mode().IsRegular() {
					err = addFile(archive, name, file)
				}
			}
			if errors.Is(err, fs.ErrNotExist) { // it was removed meanwhile
				err = nil
			}
			return errors.Join(err, ctx.Err())
		})
		if err != nil {
			return err
		}
	}
	return nil
}
