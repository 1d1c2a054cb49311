package upkeep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/internal/page"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

const serverTimeout = 30 * time.Second

func (d *doctor) checkHome() bool {
	_, err := os.ReadDir(d.home.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		d.found(fault, "home", d.home.Dir+" does not exist", "Create it with `ancient serve`, or name another with --home or $ANCIENT_HOME.")
	case err != nil:
		d.found(fault, "home", err.Error(), "Run this as the user who runs Ancient.")
	default:
		d.ok("home", "%s", d.home.Dir)
	}
	return err == nil
}

// checkPermissions looks for a way in which another user could become the operator.
func (d *doctor) checkPermissions() {
	if runtime.GOOS == "windows" { // where the mode says nothing of other users
		return
	}
	h, before := d.home, len(d.findings)
	check := func(path string, forbidden fs.FileMode, what, mode string) {
		if info, err := os.Stat(path); err == nil && info.Mode()&forbidden != 0 {
			d.found(fault, "permissions", "other users can "+what+" "+path, fmt.Sprintf("chmod %s %q", mode, path))
		}
	}
	check(h.Dir, 0o022, "change", "700")
	if info, err := os.Stat(h.Dir); err == nil && info.Mode()&0o011 != 0 { // or they cannot reach its files
		for _, path := range []string{h.Config(), h.Plugins(), h.Modules(), h.Cache(), h.Checkpoint(), h.PublicKey()} {
			check(path, 0o022, "change", "go-w")
		}
		for _, path := range []string{h.OperatorToken(), h.SigningKey(), h.Database(), filepath.Join(h.Dir, "server.json")} {
			check(path, 0o066, "read or change", "600")
		}
	}
	for _, path := range []string{h.Dir, h.Database()} {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o200 == 0 {
			d.found(fault, "permissions", path+" is read-only", fmt.Sprintf("chmod u+w %q", path))
		}
	}
	if len(d.findings) == before {
		d.ok("permissions", "only its owner can change the home or read its secrets")
	}
}

func (d *doctor) checkDisk() {
	const remedy = "Free some room; `ancient evidence prune --before 90d` shrinks the store. Nothing runs while evidence cannot be written."
	room, err := d.home.Room()
	if err != nil {
		d.found(warning, "disk", "its room cannot be told: "+err.Error(), "Check it by hand.")
		return
	}
	switch detail := fmt.Sprintf("%d MiB free", room.Free>>20); {
	case room.Critical():
		d.found(fault, "disk", "only "+detail, remedy)
	case room.Low():
		d.found(warning, "disk", "only "+detail, remedy)
	default:
		d.ok("disk", "%s", detail)
	}
}

func (d *doctor) checkEvidence(ctx context.Context) {
	const mend = "Restore a backup with `ancient restore FILE`, or see `ancient evidence accept --dry-run`."
	if !evidence.Exists(d.home) {
		d.found(warning, "store", "there is none yet", "The first `ancient serve` creates it.")
		return
	}
	err := evidence.Read(d.home, func(from store.Reader) error {
		var verdict string
		if err := from.QueryRow("PRAGMA quick_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
			return err
		}
		return errors.New(verdict)
	})
	if broken, ok := errors.AsType[*zeus.Break](err); ok {
		err = errors.New(broken.Problem)
	}
	switch {
	case errors.Is(err, store.ErrNewer):
		d.found(fault, "store", err.Error(), "Install the release that wrote it, or a later one.")
		return
	case err != nil:
		d.found(fault, "store", err.Error(), mend)
		return
	case d.server != nil && d.server.StoreProblem != "":
		d.found(fault, "store", d.server.StoreProblem, "See to the disk's room and the file's owner. If the file was replaced, restart Ancient.")
	default:
		room, _ := d.home.Room() // checkDisk reports its failure
		d.ok("store", "%.1f MiB, format %d", float64(room.Store)/(1<<20), store.Version)
	}
	report, err := evidence.Verify(ctx, d.home, "")
	if err == nil && report.Intact {
		_, err = zeus.SoundKeys(d.home)
	}
	switch {
	case err != nil:
		d.found(fault, "evidence", err.Error(), mend)
	case !report.Intact:
		d.found(fault, "evidence", "the log is broken: "+report.Problem, mend)
	case d.server != nil && d.server.Break != "":
		d.found(fault, "evidence", "the server found the log broken: "+d.server.Break, mend)
	case len(report.Repairs) > 0:
		last := report.Repairs[len(report.Repairs)-1]
		d.ok("evidence", "intact, %s. %s: %s", page.Count(report.Records, "record"), last.At[:len(time.DateOnly)], last.Summary)
	default:
		d.ok("evidence", "intact, %s", page.Count(report.Records, "record"))
	}
}
