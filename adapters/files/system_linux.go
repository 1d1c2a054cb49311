package files

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// keepAccessTime opens a file without changing its access time. Only its owner may ask for that.
const keepAccessTime = unix.O_NOATIME

// onlyToStat opens anything, a link too, without reading it.
const onlyToStat = unix.O_PATH

func renameExclusive(source int, from string, target int, to string) error {
	return unix.Renameat2(source, from, target, to, unix.RENAME_NOREPLACE)
}

func timesOf(info fs.FileInfo) (accessed, changed time.Time) {
	s := info.Sys().(*syscall.Stat_t)
	return time.Unix(s.Atim.Unix()), time.Unix(s.Ctim.Unix())
}

// trustsChangeTime reports whether this kernel alone sets the file's change
// time, at every write. FAT has none, and a server or a FUSE program may cache or invent it.
func trustsChangeTime(file *os.File) bool {
	const zfs = 0x2fc12fc1
	var s unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &s) != nil {
		return false
	}
	switch uint32(s.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs:
		return true
	}
	return false
}

// mountOf tells apart two mounts of one device, such as a container's volumes.
// It is zero on kernels before 5.8.
func mountOf(path string) uint64 {
	var s unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_MNT_ID, &s) != nil {
		return 0
	}
	return s.Mnt_id
}

// openDirect opens p without following a link, in one call instead of several
// for each folder. It needs Linux 5.6. After any error but fs.ErrNotExist, the
// caller takes the long way, which also finds the cause.
func (p place) openDirect(flags int) (*os.File, error) {
	root, err := unix.Open(p.root.Dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, errors.ErrUnsupported
	}
	defer func() { _ = unix.Close(root) }()
	fd, err := unix.Openat2(root, p.path, &unix.OpenHow{
		Flags: uint64(flags | unix.O_NOFOLLOW | unix.O_CLOEXEC), Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS,
	})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), p.path), nil
}
