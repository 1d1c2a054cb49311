package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

type kind int

const (
	kindAbsent kind = iota
	kindFile
	kindFolder
	kindLink
	kindSpecial
)

// maxText is the most text that is read, edited or compared at once.
const maxText = adapter.MaxResult

var errChanging = errors.New("it is being changed right now")

// entry is what stands at a place, on the disk or once earlier steps have run.
type entry struct {
	place
	kind kind
	// source is where it is on the disk now, and info what was found there.
	// info is nil for a file or folder that an earlier step will create.
	source place
	info   fs.FileInfo
	// node is what earlier steps do at this place and below it, if anything.
	node *node
}

func kindOf(info fs.FileInfo) kind {
	switch mode := info.Mode(); {
	case mode.IsRegular():
		return kindFile
	case mode.IsDir():
		return kindFolder
	case mode&fs.ModeSymlink != 0:
		return kindLink
	}
	return kindSpecial
}

// size is that of a file, and zero for anything else.
func (e entry) size() int64 {
	switch {
	case e.kind != kindFile:
		return 0
	case e.info == nil:
		return int64(len(*e.node.text))
	}
	return e.info.Size()
}

// openOnDisk opens the file or folder that info describes, and nothing that has taken its place.
func (e entry) openOnDisk() (*os.File, error) {
	file, err := e.source.openToRead()
	if err != nil {
		return nil, err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(e.info, opened) || kindOf(opened) != e.kind {
		closeQuietly(file)
		return nil, errChanging
	}
	return file, nil
}

func (p place) openToRead() (*os.File, error) {
	if file, err := p.openDirect(os.O_RDONLY | neverBlock | keepAccessTime); err == nil {
		return file, nil
	}
	root, err := p.root.open()
	if err != nil {
		return nil, err
	}
	defer closeQuietly(root)
	return root.OpenFile(p.path, os.O_RDONLY|neverBlock, 0)
}

// content is a file's bytes.
type content interface {
	io.ReadCloser
	io.ReaderAt
}

type plannedContent struct{ *strings.Reader }

func (plannedContent) Close() error { return nil }

func (e entry) open() (content, error) {
	if e.info == nil {
		return plannedContent{strings.NewReader(*e.node.text)}, nil
	}
	return e.openOnDisk()
}

// wantFile explains why e is not an ordinary file, or returns nil.
func (e entry) wantFile() error {
	switch e.kind {
	case kindAbsent:
		return e.missing()
	case kindFolder:
		return e.notFile()
	case kindLink:
		return e.throughLink()
	case kindSpecial:
		return e.special()
	}
	return nil
}

// readText returns a whole file. A large one is refused rather than cut, as a
// cut could leave half of a secret unrecognised.
func (e entry) readText() (string, error) {
	if err := e.wantFile(); err != nil {
		return "", err
	}
	if e.size() > maxText {
		return "", e.tooLarge()
	}
	file, err := e.open()
	if err != nil {
		return "", e.unusable(err)
	}
	defer closeQuietly(file)
	var text strings.Builder
	text.Grow(int(e.size()))
	switch _, err := io.Copy(&text, io.LimitReader(file, maxText+1)); {
	case err != nil:
		return "", e.unusable(err)
	case text.Len() > maxText:
		return "", e.tooLarge()
	case !isText(text.String()):
		return "", e.notText()
	}
	return text.String(), nil
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

func (p place) tooLarge() error {
	return adapter.Lacks(card.NeedsTarget, "%s is larger than %s, the most that is read or edited at once", p, size(maxText)).
		Remedy("Read a part of it with tail, or with from_line and lines; files_search finds a line in it.")
}

func (p place) notText() error {
	return adapter.Lacks(card.NeedsTarget, "%s is not UTF-8 text: it is binary, or in another encoding such as Latin-1 or UTF-16", p).
		Remedy("Name a text file, or save this one as UTF-8.")
}

func (e entry) linkTarget() (string, error) {
	dir, err := e.source.parent().openFolder()
	if err != nil {
		return "", err
	}
	defer closeQuietly(dir)
	return dir.Readlink(e.source.name())
}

func (p place) lstat() (fs.FileInfo, error) {
	if file, err := p.openDirect(onlyToStat); err == nil {
		defer closeQuietly(file)
		return file.Stat()
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	dir, err := p.parent().openFolder()
	if err != nil {
		return nil, err
	}
	defer closeQuietly(dir)
	return dir.Lstat(p.name())
}

// openFolder opens p one step at a time. It follows no link, so what changes
// is what the review named.
func (p place) openFolder() (*os.Root, error) {
	if p == p.parent() {
		return p.root.open()
	}
	parent, err := p.parent().openFolder()
	if err != nil {
		return nil, err
	}
	defer closeQuietly(parent)
	info, err := parent.Lstat(p.name())
	switch {
	case err != nil:
		return nil, err
	case kindOf(info) == kindLink:
		return nil, p.throughLink()
	case !info.IsDir():
		return nil, p.notFolder()
	}
	dir, err := parent.OpenRoot(p.name())
	if err != nil {
		return nil, err
	}
	if opened, err := dir.Stat("."); err != nil || !os.SameFile(info, opened) {
		closeQuietly(dir)
		return nil, errChanging
	}
	return dir, nil
}

// closeQuietly closes what was only read, or has already failed.
func closeQuietly(c io.Closer) { _ = c.Close() }

func isCancellation(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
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
