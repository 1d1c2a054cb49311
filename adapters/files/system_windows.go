package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

const neverBlock = 0

var errOtherDisk error = windows.ERROR_NOT_SAME_DEVICE

func identityOf(fs.FileInfo) (device, inode uint64) { return 0, 0 }

func ownerOf(fs.FileInfo) (user, group int) { return -1, -1 }

// disk is the same for two paths if a file can be renamed from one to the other.
type disk string

func diskOf(path string, _ fs.FileInfo) disk { return disk(strings.ToLower(filepath.VolumeName(path))) }

// writable says no for the top of a drive, which ordinary users seldom may write.
func writable(folder string) bool { return filepath.Dir(folder) != folder }

// syncOpened only closes, as a folder or a file that is open for reading cannot be synced here.
func syncOpened(file *os.File, err error) error {
	if err != nil {
		return err
	}
	return file.Close()
}

func hardLink(source *os.Root, from string, target *os.Root, to string) error {
	return os.Link(filepath.Join(source.Name(), from), filepath.Join(target.Name(), to))
}

// renameOver renames, and replaces a file that has the new name.
func renameOver(source *os.Root, from string, target *os.Root, to string) error {
	return os.Rename(filepath.Join(source.Name(), from), filepath.Join(target.Name(), to))
}

// RenameNew renames, and fails with fs.ErrExist rather than replace anything.
func RenameNew(source *os.Root, from string, target *os.Root, to string) error {
	fromPath, err := windows.UTF16PtrFromString(filepath.Join(source.Name(), from))
	if err != nil {
		return err
	}
	toPath, err := windows.UTF16PtrFromString(filepath.Join(target.Name(), to))
	if err != nil {
		return err
	}
	return windows.MoveFileEx(fromPath, toPath, windows.MOVEFILE_WRITE_THROUGH)
}

// Publish is RenameNew within a folder that others read.
func Publish(folder *os.Root, from, to string) error { return RenameNew(folder, from, folder, to) }

func setLinkTimes(*os.Root, string, fs.FileInfo) {}
