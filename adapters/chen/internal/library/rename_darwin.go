package library

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// renameNew gives a file a name that must not exist. The old name may remain.
func renameNew(folder *os.Root, from, to string) error {
	err := unix.RenamexNp(filepath.Join(folder.Name(), from), filepath.Join(folder.Name(), to), unix.RENAME_EXCL)
	if errors.Is(err, errors.ErrUnsupported) {
		return folder.Link(from, to)
	}
	return err
}
