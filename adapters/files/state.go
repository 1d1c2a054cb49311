package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// A state is what stands at a place, in the words of a fact. It holds nothing
// that an earlier step could not foretell, such as a time.
const (
	absent       = "absent"
	emptyFolder  = "folder, empty"
	folderPrefix = "folder, "
	linkPrefix   = "symbolic link to "
)

const maxEntries = 1_000_000

var errChanging = errors.New("it is being changed right now")

func fileState(size int64, digest []byte) string {
	if size == 1 {
		return fmt.Sprintf("1 byte, SHA-256 %x", digest)
	}
	return fmt.Sprintf("%d bytes, SHA-256 %x", size, digest)
}

func contentState(content string) string {
	digest := sha256.Sum256([]byte(content))
	return fileState(int64(len(content)), digest[:])
}

func isFolder(state string) bool { return strings.HasPrefix(state, folderPrefix) }
func isLink(state string) bool   { return strings.HasPrefix(state, linkPrefix) }

// foresee returns the state of p once the earlier steps of a plan have run.
// Where they say nothing of it, a file is hashed afresh.
func (p place) foresee(ctx context.Context, expected adapter.Expected) (string, error) {
	for above := p.parent(); above.path != "." && len(expected) > 0; above = above.parent() {
		if _, changed := expected[above.subject()]; changed {
			return "", adapter.Lacks(card.NeedsInvariant, "an earlier step changes %s itself, so what is in it cannot be foreseen", above).
				Remedy("Request this step afterwards, as an action of its own.")
		}
	}
	if state, ok := expected[p.subject()]; ok {
		return state, nil
	}
	state, err := p.look(ctx, expected, false)
	if err == nil && state == absent {
		if names := p.foreseeNames(nil, expected); len(names) > 0 {
			return folderState(names), nil
		}
	}
	return state, err
}

// current returns the state of p, trusting a digest taken since the file last changed.
func (p place) current(ctx context.Context) (string, error) { return p.look(ctx, nil, true) }

func (p place) look(ctx context.Context, expected adapter.Expected, recall bool) (string, error) {
	state, err := p.inspect(ctx, expected, recall)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return absent, nil
	case err != nil:
		return "", p.unusable(err)
	}
	return state, nil
}

func (p place) inspect(ctx context.Context, expected adapter.Expected, recall bool) (string, error) {
	dir, err := p.openParent(false)
	if err != nil {
		return "", err
	}
	defer closeQuietly(dir)
	info, err := dir.Lstat(p.name())
	switch {
	case err != nil:
		return "", err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := dir.Readlink(p.name())
		return linkPrefix + strings.ToValidUTF8(target, "\uFFFD"), err
	case !info.IsDir() && !info.Mode().IsRegular():
		return "", p.special()
	}
	file, err := openSame(dir, p.name(), info)
	if err != nil {
		return "", err
	}
	defer closeQuietly(file)
	if !info.IsDir() {
		return hashFile(ctx, file, info.Size(), recall)
	}
	names, err := p.readNames(file)
	return folderState(p.foreseeNames(names, expected)), err
}

func (p place) special() error {
	return adapter.Lacks(card.NeedsTarget, "%s is a pipe, a socket or a device, not a file", p).Remedy("Name an ordinary file.")
}

// openSame opens what info describes, and nothing that has taken its place.
func openSame(dir *os.Root, name string, info fs.FileInfo) (*os.File, error) {
	file, err := dir.OpenFile(name, os.O_RDONLY|neverBlock, 0)
	if err != nil {
		return nil, err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(info, opened) || opened.Mode().Type() != info.Mode().Type() {
		closeQuietly(file)
		return nil, errChanging
	}
	return file, nil
}

func (p place) readNames(folder *os.File) ([]string, error) {
	names, err := folder.Readdirnames(maxEntries + 1)
	if len(names) > maxEntries {
		return nil, adapter.Lacks(card.NeedsTarget, "%s has more than %d entries", p.title(), maxEntries).Remedy("Name something in it.")
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return names, err
}

// foreseeNames returns a folder's sorted names as the earlier steps will leave them.
func (p place) foreseeNames(names []string, expected adapter.Expected) []string {
	present := make(map[string]bool, len(names))
	for _, name := range names {
		present[name] = true
	}
	for subject, state := range expected {
		below, inside := strings.CutPrefix(subject, p.subject()+"/")
		if name, _, deeper := strings.Cut(below, "/"); inside && state != absent {
			present[name] = true
		} else if inside && !deeper {
			delete(present, name)
		}
	}
	return slices.Sorted(maps.Keys(present))
}

func folderState(names []string) string {
	if len(names) == 0 {
		return emptyFolder
	}
	return fmt.Sprintf("%s%s, SHA-256 of the names %x", folderPrefix, entries(len(names)), sha256.Sum256([]byte(strings.Join(names, "/"))))
}

func entries(n int) string {
	if n == 1 {
		return "1 entry"
	}
	return fmt.Sprintf("%d entries", n)
}

// closeQuietly closes what was only read, or has already failed.
func closeQuietly(c io.Closer) { _ = c.Close() }

func isCancellation(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
