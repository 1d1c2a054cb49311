//go:build !linux && !darwin

package files

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

const keepAccessTime = 0

func renameExclusive(int, string, int, string) error { return errors.ErrUnsupported }

func timesOf(fs.FileInfo) (accessed, changed time.Time) { return }

func trustsChangeTime(*os.File) bool { return false }

func mountOf(string) uint64 { return 0 }

func copyAttributes(_, _ *os.File) (lostACL bool, err error) { return false, nil }
