package files

import "golang.org/x/sys/unix"

func renameExclusive(source int, from string, target int, to string) error {
	return unix.Renameat2(source, from, target, to, unix.RENAME_NOREPLACE)
}
