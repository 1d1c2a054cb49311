//go:build !linux && !darwin && !windows

package library

import "os"

// renameNew gives a file a name that must not exist. The old name remains.
func renameNew(folder *os.Root, from, to string) error { return folder.Link(from, to) }
