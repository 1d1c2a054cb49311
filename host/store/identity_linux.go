package store

import "golang.org/x/sys/unix"

// identity tells one file from another that takes its name.
type identity struct {
	inode        uint64
	major, minor uint32
}

// identify does not ask for the file's times. Once they have been read, Linux
// records the next write's time exactly, which makes each sync about 50% slower.
func identify(path string) (identity, error) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO, &stat)
	if err == unix.ENOSYS { // before Linux 4.11, as on many a NAS
		var old unix.Stat_t
		err = unix.Stat(path, &old)
		stat.Ino = old.Ino
	}
	return identity{stat.Ino, stat.Dev_major, stat.Dev_minor}, err
}

func (i identity) is(other identity) bool { return i == other }
