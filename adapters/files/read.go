package files

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// maxText is the largest file that is read or compared. A larger one is refused
// rather than cut, as a cut could leave half of a secret unrecognised.
const maxText = adapter.MaxResult

type reader struct{ roots roots }

func (r reader) target(request adapter.Request) (place, error) {
	given, err := decode(request)
	if err != nil {
		return place{}, err
	}
	return r.roots.locateEntry(given.Path)
}

// Plan pins no content: a log that grows is still the file that was asked for.
func (r reader) Plan(_ context.Context, request adapter.Request) ([]adapter.Step, error) {
	p, err := r.target(request)
	if err != nil {
		return nil, err
	}
	switch state, foreseen := request.Expected[p.subject()]; {
	case state == absent:
		return nil, p.missing()
	case !foreseen:
		info, err := p.stat()
		if err != nil {
			return nil, err
		}
		if err := p.readable(info); err != nil {
			return nil, err
		}
	}
	return []adapter.Step{{Summary: "Read " + p.String(), Facts: rootFacts(p)}}, nil
}

func (r reader) Run(ctx context.Context, call adapter.Call) (adapter.Result, error) {
	p, err := r.target(call.Request)
	if err != nil {
		return adapter.Result{}, err
	}
	if err := ctx.Err(); err != nil {
		return adapter.Result{}, err
	}
	text, err := p.readText()
	return adapter.Result{Text: text}, err
}

// stat and open follow links that stay inside the root, as reading changes nothing.
func (p place) stat() (fs.FileInfo, error) {
	dir, err := p.root.open()
	if err != nil {
		return nil, err
	}
	defer closeQuietly(dir)
	info, err := dir.Stat(p.path)
	if err != nil {
		return nil, p.unusable(err)
	}
	return info, nil
}

// open opens p if accept has no objection to what it is.
func (p place) open(accept func(fs.FileInfo) error) (*os.File, error) {
	dir, err := p.root.open()
	if err != nil {
		return nil, err
	}
	defer closeQuietly(dir)
	info, err := dir.Stat(p.path)
	if err == nil {
		err = accept(info)
	}
	if err != nil {
		return nil, p.unusable(err)
	}
	file, err := dir.OpenFile(p.path, os.O_RDONLY|neverBlock, 0)
	if err != nil {
		return nil, p.unusable(err)
	}
	if info, err = file.Stat(); err == nil {
		err = accept(info)
	}
	if err != nil {
		closeQuietly(file)
		return nil, p.unusable(err)
	}
	return file, nil
}

func (p place) readable(info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return p.notFile()
	case !info.Mode().IsRegular():
		return p.special()
	case info.Size() > maxText:
		return p.tooLarge()
	}
	return nil
}

func (p place) tooLarge() error {
	return adapter.Lacks(card.NeedsTarget, "%s is larger than %s, the most that is read", p, size(maxText)).
		Remedy("Declare a command capability, such as tail or grep, that picks out the part you need.")
}

func (p place) readText() (string, error) {
	file, err := p.open(p.readable)
	if err != nil {
		return "", err
	}
	defer closeQuietly(file)
	data, err := io.ReadAll(io.LimitReader(file, maxText+1))
	switch text := string(data); {
	case err != nil:
		return "", p.unusable(err)
	case len(text) > maxText:
		return "", p.tooLarge()
	case !isText(text):
		return "", adapter.Lacks(card.NeedsTarget, "%s is not UTF-8 text: it is binary, or in another encoding such as Latin-1 or UTF-16", p).
			Remedy("Name a text file, or save this one as UTF-8.")
	default:
		return text, nil
	}
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

func size(bytes int64) string {
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	return humanize.IBytes(uint64(bytes))
}
