package boot

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/zeus"
)

const watchDiskEvery = 20 * time.Second

// diskWatch monitors free space on the home's disk, and keeps the reserve file.
type diskWatch struct {
	home     home.Home
	log      *zeus.Log
	settings *zeus.Settings

	mu sync.Mutex // held while the reserve is in use, or grows
}

// withReserve runs work that a full disk must not stop, and signs what it recorded.
func (d *diskWatch) withReserve(work func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.home.ReleaseReserve() {
		return work()
	}
	err := work()
	_ = d.log.Sign()         // the log retries by itself
	_ = d.home.KeepReserve() // the next check retries
	return err
}

// watch keeps the reserve, and tells every client when the disk runs low and
// when it has room again.
func (d *diskWatch) watch(ctx context.Context) {
	ticker := time.NewTicker(watchDiskEvery)
	defer ticker.Stop()
	for warned := d.check(false); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			warned = d.check(warned)
		}
	}
}

func (d *diskWatch) check(warned bool) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	_ = d.home.KeepReserve() // the next check tries again
	room, err := d.home.Room()
	if err != nil || d.log.Check() != nil {
		return warned
	}
	free := humanize.IBytes(uint64(room.Free))
	switch {
	case room.Low() && !warned:
		slog.Warn("the disk is running low; nothing runs once it is full", "free", free)
		return d.settings.Notify(fmt.Sprintf("Ancient's disk has only %s free, and nothing runs once it is full. "+
			"Free some room, or shrink the store with `ancient evidence prune --before 90d`.", free)) == nil
	case d.log.WriteFailure() != nil: // without a write, nothing would show that the outage is over
		_ = d.settings.Notify("Evidence can be written again. The disk has " + free + " free.")
	}
	// The margin keeps a disk that hovers at the limit from warning again and again.
	room.Free -= room.Free / 5
	return warned && room.Low()
}
