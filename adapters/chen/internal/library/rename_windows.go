package library

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// renameNew gives a file a name that must not exist.
func renameNew(folder *os.Root, from, to string) error {
	source, errFrom := windows.UTF16PtrFromString(filepath.Join(folder.Name(), from))
	target, errTo := windows.UTF16PtrFromString(filepath.Join(folder.Name(), to))
	if err := errors.Join(errFrom, errTo); err != nil {
		return err
	}
	return windows.MoveFileEx(source, target, windows.MOVEFILE_WRITE_THROUGH)
}
