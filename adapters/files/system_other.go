//go:build !linux && !darwin

package files

import (
	"errors"
	"io/fs"
	"os"
	"time"
)

func renameExclusive(int, string, int, string) error { return errors.ErrUnsupported }

func timesOf(fs.FileInfo) (accessed, changed time.Time) { return }

func trustsChangeTime(*os.File) bool { return false }

func copyAttributes(_, _ *os.File) (lostACL bool, err error) { return false, nil }
