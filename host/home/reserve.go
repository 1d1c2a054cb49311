package home

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/shirou/gopsutil/v4/disk"
)

// The reserve is room for the WAL and the home's small files, and for a rewrite
// of as much of the store as fits in it.
const (
	leastReserve = 2 << 20
	mostReserve  = 128 << 20
)

// Room is the state of the home's disk, in bytes.
type Room struct{ Free, Store int64 }

// Low reports whether it is time to warn. A prune or a repair needs twice the store's size.
func (r Room) Low() bool { return r.Free < max(500<<20, 2*r.Store) }

// Critical reports whether a write may soon fail.
func (r Room) Critical() bool { return r.Free < 50<<20 }

// Room measures the home's disk and its store.
func (h Home) Room() (room Room, err error) {
	for _, suffix := range []string{"", "-wal"} {
		if info, err := os.Stat(h.Database() + suffix); err == nil {
			room.Store += info.Size()
		}
	}
	usage, err := disk.Usage(h.Dir)
	if err == nil {
		room.Free = int64(usage.Free)
	}
	return room, err
}

// Reserve is the path of a file that only holds room on the disk. It is given up
// for the work that a full disk must not stop: starting, stopping, pruning and revoking.
func (h Home) Reserve() string { return filepath.Join(h.Dir, "ancient.reserve") }

// ReleaseReserve frees the reserve's room if the disk is short of it, and
// reports whether it did.
func (h Home) ReleaseReserve() bool {
	room, err := h.Room()
	return err == nil && room.Free < mostReserve && os.Remove(h.Reserve()) == nil
}

// KeepReserve grows the reserve to its size, or as far as the disk allows.
func (h Home) KeepReserve() error {
	room, err := h.Room()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(h.Reserve(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		// Some room is left, so that a disk that is nearly full can still take a checkpoint.
		const left = 256 << 10
		if more := min(min(leastReserve+room.Store, mostReserve)-info.Size(), room.Free-left); more > 0 {
			_, err = io.CopyN(file, rand.Reader, more) // zeros take no room on a file system that compresses
		}
	}
	return errors.Join(err, file.Close())
}
