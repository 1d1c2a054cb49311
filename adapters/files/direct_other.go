//go:build !linux

package files

import (
	"errors"
	"os"
)

const keepAccessTime, onlyToStat = 0, 0

func (place) openDirect(int) (*os.File, error) { return nil, errors.ErrUnsupported }

func mountOf(string) uint64 { return 0 }
