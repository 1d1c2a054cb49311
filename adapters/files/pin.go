package files

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// A state is what stands at a place, in the words of a fact. In that of a
// large file, or of a folder that holds one, what follows stampMark changes
// when the file is renamed.
const (
	absent       = "absent"
	emptyFolder  = "folder, empty"
	folderPrefix = "folder, "
	treePrefix   = "folder with "
	linkPrefix   = "symbolic link to "
	stampMark    = "; "
)

// maxHashed is the size up to which a file is always pinned by its digest.
const maxHashed = 1 << 20

// rigor is how closely a file is compared with a state.
type rigor int

const (
	// afresh reads the file again, unless its change time can be trusted.
	afresh rigor = iota
	// recent also trusts a digest taken since the file last changed, as at the recheck just before.
	recent
	// alike compares a large file by size and modification time, which outlast a rename or a copy.
	alike
)

// firstStates maps a file's stamp to the state by which its content was first
// known. That carries a pin over Ancient's own renames and copies, which change
// the stamp. Losing an entry costs a hashing or a fresh review.
var firstStates, _ = lru.New[string, string](1 << 15) // fails only for a size below one

func firstState(state string) string {
	first, _ := firstStates.Get(state)
	return cmp.Or(first, state)
}

// carry notes that the file now has the content that it had before.
func carry(before, now fs.FileInfo) {
	if kindOf(before) == kindFile && unstamped(stamp(before)) == unstamped(stamp(now)) {
		firstStates.Add(stamp(now), firstState(stamp(before)))
	}
}

// stamp differs after any write: a program can set the modification time back, but not the change time.
func stamp(info fs.FileInfo) string {
	device, inode := identityOf(info)
	_, changed := timesOf(info)
	return fmt.Sprintf("%s, modified %s%sinode %d on device %d, changed %s", count(info.Size(), "byte"),
		info.ModTime().UTC().Format(time.RFC3339Nano), stampMark, inode, device, changed.UTC().Format(time.RFC3339Nano))
}

func unstamped(state string) string {
	state, _, _ = strings.Cut(state, stampMark)
	return state
}

// unsettled is for how long another write could still leave the file's change time as it is.
func unsettled(info fs.FileInfo) time.Duration {
	_, changed := timesOf(info)
	switch {
	case changed.IsZero():
		return time.Hour
	case changed.Nanosecond() == 0: // a disk that counts in seconds
		return 2*time.Second - time.Since(changed)
	}
	return clockTick - time.Since(changed)
}

// clockTick is twice the longest step of the kernel's coarse clock.
const clockTick = 20 * time.Millisecond

func digestState(size int64, digest []byte) string {
	return fmt.Sprintf("%s, SHA-256 %x", count(size, "byte"), digest)
}

func textState(text string) string {
	digest := sha256.Sum256([]byte(text))
	return digestState(int64(len(text)), digest[:])
}

func digestOfNames(names []string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(names, "/"))))
}

// state pins e. Of a folder it pins only the names, which is enough for a move.
func (e entry) state(ctx context.Context) (state string, err error) {
	switch e.kind {
	case kindAbsent:
		return absent, nil
	case kindSpecial:
		return "", e.special()
	case kindFile:
		state, err = e.fileState(ctx, afresh)
	case kindLink:
		state, err = e.linkTarget()
		state = linkPrefix + strings.ToValidUTF8(state, "\uFFFD")
	case kindFolder:
		var names []string
		if names, err = e.names(); len(names) == 0 {
			state = emptyFolder
		} else {
			state = fmt.Sprintf("%s%s, SHA-256 of the names %s", folderPrefix, count(len(names), "entry"), digestOfNames(names))
		}
	}
	if err != nil {
		return "", e.unusable(err)
	}
	return state, nil
}

func (e entry) fileState(ctx context.Context, r rigor) (string, error) {
	if e.info != nil && e.size() > maxHashed && e.stampIsReliable() {
		return stamp(e.info), nil
	}
	return e.digest(ctx, r)
}

// stampIsReliable waits out the clock's tick after a write, which is far quicker than hashing.
func (e entry) stampIsReliable() bool {
	file, err := e.openOnDisk()
	if err != nil {
		return false
	}
	defer closeQuietly(file)
	wait := unsettled(e.info)
	if wait > clockTick || !trustsChangeTime(file) {
		return false
	}
	time.Sleep(wait)
	return e.unchanged(file)
}

func (e entry) unchanged(file *os.File) bool {
	now, err := file.Stat()
	return err == nil && stamp(now) == stamp(e.info)
}

func (e entry) digest(ctx context.Context, r rigor) (string, error) {
	if e.info == nil {
		return textState(*e.node.text), nil
	}
	before := stamp(e.info)
	if known := firstState(before); r != afresh && !strings.Contains(known, stampMark) {
		return known, nil
	}
	file, err := e.openOnDisk()
	if err != nil {
		return "", err
	}
	defer closeQuietly(file)
	settled, hash := unsettled(e.info) <= 0, sha256.New()
	n, err := io.CopyBuffer(hash, cancellable{ctx, file}, make([]byte, min(e.size()+512, 128<<10)))
	state := digestState(n, hash.Sum(nil))
	if err == nil && settled && e.unchanged(file) {
		firstStates.Add(before, state)
	}
	return state, err
}

// wholeState is state, but pins all that is in a folder, at any depth.
func (e entry) wholeState(ctx context.Context, r rigor) (string, error) {
	if e.kind != kindFolder {
		return e.state(ctx)
	}
	listing, stamps := sha256.New(), sha256.New()
	var entries, large, bytes int64
	err := e.walk(ctx, func(below entry) (err error) {
		entries, bytes = entries+1, bytes+below.size()
		state := fmt.Sprint(below.kind)
		switch {
		case below.kind == kindLink:
			state, err = below.state(ctx)
		case below.kind == kindFile && (below.size() <= maxHashed || below.info == nil):
			state, err = below.digest(ctx, r)
		case below.kind == kindFile:
			if large++; r != alike {
				state, err = below.fileState(ctx, r)
				stamps.Write([]byte(firstState(state)))
			}
			state = unstamped(stamp(below.info))
		}
		if err != nil {
			return below.unusable(err)
		}
		listing.Write([]byte(strings.TrimPrefix(below.path, e.path) + "\x00" + state + "\x00"))
		return nil
	})
	state := fmt.Sprintf("%s%s in all, %s, SHA-256 of the contents %x", treePrefix, count(entries, "entry"), size(bytes), listing.Sum(nil))
	switch {
	case entries == 0:
		state = emptyFolder
	case large > 0:
		state += fmt.Sprintf("%sof the large files' stamps %x", stampMark, stamps.Sum(nil))
	}
	return state, err
}

// is reports whether e is in a state that was pinned earlier, in whichever form that has.
func (e entry) is(ctx context.Context, pinned string, r rigor) (bool, error) {
	switch {
	case e.kind == kindFolder && strings.HasPrefix(pinned, treePrefix):
		state, err := e.wholeState(ctx, r)
		return state == pinned || r == alike && unstamped(state) == unstamped(pinned), err
	case e.kind == kindSpecial:
		return false, nil
	case e.kind != kindFile:
		state, err := e.state(ctx)
		return state == pinned, err
	case !strings.HasPrefix(pinned, count(e.size(), "byte")+", "):
		return false, nil
	case strings.Contains(pinned, stampMark):
		return e.info != nil && (firstState(stamp(e.info)) == firstState(pinned) || r == alike && unstamped(stamp(e.info)) == unstamped(pinned)), nil
	}
	state, err := e.digest(ctx, r)
	if err != nil {
		return false, e.unusable(err)
	}
	return state == pinned, nil
}
