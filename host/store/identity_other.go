//go:build !linux

package store

import "os"

// identity tells one file from another that takes its name.
type identity struct{ info os.FileInfo }

func identify(path string) (identity, error) {
	info, err := os.Stat(path)
	return identity{info}, err
}

func (i identity) is(other identity) bool { return os.SameFile(i.info, other.info) }
