//go:build unix

package files

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// neverBlock keeps the opening of a pipe from waiting for a writer.
const neverBlock = unix.O_NONBLOCK

var errOtherDisk error = unix.EXDEV

func identityOf(info fs.FileInfo) (device, inode uint64) {
	s := info.Sys().(*syscall.Stat_t)
	return uint64(s.Dev), s.Ino //nolint:unconvert // Dev's type differs by system
}

func ownerOf(info fs.FileInfo) (user, group int) {
	s := info.Sys().(*syscall.Stat_t)
	return int(s.Uid), int(s.Gid)
}

// disk is the same for two paths if a file can be renamed from one to the other.
type disk struct{ device, mount uint64 }

func diskOf(path string, info fs.FileInfo) disk {
	device, _ := identityOf(info)
	return disk{device, mountOf(path)}
}

func writable(folder string) bool { return unix.Access(folder, unix.W_OK|unix.X_OK) == nil }

// syncOpened syncs and closes the file or folder that a call has just opened.
func syncOpened(file *os.File, err error) error {
	if err != nil {
		return err
	}
	defer closeQuietly(file)
	if err := file.Sync(); !isUnsupported(err) {
		return err
	}
	return nil
}

func isUnsupported(err error) bool {
	return errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}

// between calls do with the descriptors of two folders.
func between(source, target *os.Root, do func(source, target int) error) error {
	sourceFolder, err := source.Open(".")
	if err != nil {
		return err
	}
	defer closeQuietly(sourceFolder)
	targetFolder, err := target.Open(".")
	if err != nil {
		return err
	}
	defer closeQuietly(targetFolder)
	return do(int(sourceFolder.Fd()), int(targetFolder.Fd()))
}

func hardLink(source *os.Root, from string, target *os.Root, to string) error {
	return between(source, target, func(source, target int) error { return unix.Linkat(source, from, target, to, 0) })
}

// setLinkTimes gives a symbolic link itself the modification time of info, where the disk allows.
func setLinkTimes(dir *os.Root, name string, info fs.FileInfo) {
	modified := unix.NsecToTimespec(info.ModTime().UnixNano())
	_ = between(dir, dir, func(folder, _ int) error {
		return unix.UtimesNanoAt(folder, name, []unix.Timespec{modified, modified}, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// renameOver renames, and replaces a file that has the new name.
func renameOver(source *os.Root, from string, target *os.Root, to string) error {
	return between(source, target, func(source, target int) error { return unix.Renameat(source, from, target, to) })
}

// RenameNew renames, and fails with fs.ErrExist rather than replace anything.
func RenameNew(source *os.Root, from string, target *os.Root, to string) error {
	err := between(source, target, func(source, target int) error { return renameExclusive(source, from, target, to) })
	if !isUnsupported(err) {
		return err
	}
	// Network and FUSE file systems lack that call: claim the name, then rename over the claim.
	if err := claim(source, from, target, to); err != nil {
		return err
	}
	if err := renameOver(source, from, target, to); err != nil {
		return errors.Join(err, target.Remove(to))
	}
	return nil
}

// Publish is RenameNew within a folder that others read, so the name is never that
// of an empty claim. Where it takes a hard link, the caller removes from.
func Publish(folder *os.Root, from, to string) error {
	err := between(folder, folder, func(source, target int) error { return renameExclusive(source, from, target, to) })
	if isUnsupported(err) {
		return folder.Link(from, to)
	}
	return err
}

func claim(source *os.Root, from string, target *os.Root, to string) error {
	info, err := source.Lstat(from)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return target.Mkdir(to, 0o700)
	}
	file, err := target.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}
