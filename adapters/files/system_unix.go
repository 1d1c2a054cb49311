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

func stampOf(file *os.File) (stamp, bool) {
	var s unix.Stat_t
	if unix.Fstat(int(file.Fd()), &s) != nil {
		return stamp{}, false
	}
	return stamp{uint64(s.Dev), s.Ino, s.Size, s.Mtim.Nano(), s.Ctim.Nano()}, true //nolint:unconvert // Dev's type differs by system
}

// inherit gives file the permissions of like and, as far as this user may, its owner.
func inherit(file *os.File, like fs.FileInfo) error {
	if s, ok := like.Sys().(*syscall.Stat_t); ok && file.Chown(int(s.Uid), int(s.Gid)) != nil {
		_ = file.Chown(-1, int(s.Gid))
	}
	// A disk without permissions, such as exFAT, refuses to set any.
	if err := file.Chmod(like.Mode().Perm()); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

func syncFolder(dir *os.Root) error {
	folder, err := dir.Open(".")
	if err != nil {
		return err
	}
	defer closeQuietly(folder)
	if err := folder.Sync(); !isUnsupported(err) {
		return err
	}
	return nil
}

func isUnsupported(err error) bool {
	return errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}

// renameNew renames, and fails with fs.ErrExist rather than replace anything.
func renameNew(source *os.Root, from string, target *os.Root, to string) error {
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
	sourceFD, targetFD := int(sourceFolder.Fd()), int(targetFolder.Fd())
	if err := renameExclusive(sourceFD, from, targetFD, to); !isUnsupported(err) {
		return err
	}
	// Network and FUSE file systems lack that call: claim the name, then rename over the claim.
	if err := claim(source, from, target, to); err != nil {
		return err
	}
	if err := unix.Renameat(sourceFD, from, targetFD, to); err != nil {
		return errors.Join(err, target.Remove(to))
	}
	return nil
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
