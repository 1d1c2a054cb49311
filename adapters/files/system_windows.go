package files

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

const neverBlock = 0

var errOtherDisk error = windows.ERROR_NOT_SAME_DEVICE

// stampOf has nothing to offer: a program can set every time of a file here.
func stampOf(*os.File) (stamp, bool) { return stamp{}, false }

func inherit(file *os.File, like fs.FileInfo) error { return file.Chmod(like.Mode().Perm()) }

// syncFolder does nothing, as a folder cannot be synced here.
func syncFolder(*os.Root) error { return nil }

// renameNew renames, and fails with fs.ErrExist rather than replace anything.
func renameNew(source *os.Root, from string, target *os.Root, to string) error {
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
