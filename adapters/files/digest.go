package files

import (
	"context"
	"crypto/sha256"
	"io"
	"os"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// worthRemembering is the size from which hashing again would be felt.
	worthRemembering = 1 << 20
	// clockTick is the coarsest step of a file system's times. A second change
	// within it might leave the stamp as it was.
	clockTick = 2 * time.Second
)

// stamp differs after any write: a program can set the time of modification
// back, but not the time of change.
type stamp struct {
	device, inode           uint64
	size, modified, changed int64
}

// digests spare the last look before a change, and the look after it, from
// hashing a large file again. Planning and the recheck never rely on them.
var digests, _ = lru.New[stamp, string](256) // fails only for a size below one

func hashFile(ctx context.Context, file *os.File, size int64, recall bool) (string, error) {
	before, stamped := stampOf(file)
	if recall && stamped {
		if state, ok := digests.Get(before); ok {
			return state, nil
		}
	}
	settled := time.Since(time.Unix(0, before.changed)) > clockTick
	state, err := copyHashed(ctx, io.Discard, file, size)
	if err != nil {
		return "", err
	}
	if after, _ := stampOf(file); stamped && settled && after == before && size >= worthRemembering {
		digests.Add(before, state)
	}
	return state, nil
}

// keepDigest carries a file's digest over its renaming, which changes the
// stamp. Call the result afterwards, with the new name.
func keepDigest(dir *os.Root, name string) func(*os.Root, string) {
	before := stampAt(dir, name)
	state, known := digests.Get(before)
	return func(dir *os.Root, name string) {
		if !known {
			return
		}
		after := stampAt(dir, name)
		if before.changed = after.changed; before == after {
			digests.Add(after, state)
		}
	}
}

func stampAt(dir *os.Root, name string) stamp {
	file, err := dir.OpenFile(name, os.O_RDONLY|neverBlock, 0)
	if err != nil {
		return stamp{}
	}
	defer closeQuietly(file)
	s, _ := stampOf(file)
	return s
}

// copyHashed copies from, which has about size bytes, and returns its state.
func copyHashed(ctx context.Context, to io.Writer, from io.Reader, size int64) (string, error) {
	hash := sha256.New()
	n, err := io.CopyBuffer(io.MultiWriter(to, hash), cancellable{ctx, from}, make([]byte, min(size+512, 256<<10)))
	return fileState(n, hash.Sum(nil)), err
}

type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}
