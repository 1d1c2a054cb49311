package files

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func renameExclusive(source int, from string, target int, to string) error {
	return unix.RenameatxNp(source, from, target, to, unix.RENAME_EXCL)
}

func timesOf(info fs.FileInfo) (accessed, changed time.Time) {
	s := info.Sys().(*syscall.Stat_t)
	return time.Unix(s.Atimespec.Unix()), time.Unix(s.Ctimespec.Unix())
}

func trustsChangeTime(file *os.File) bool {
	var s unix.Statfs_t
	return unix.Fstatfs(int(file.Fd()), &s) == nil && unix.ByteSliceToString(s.Fstypename[:]) == "apfs"
}
