package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// maxPart leaves room in a result for the note that says where it was cut. A
// part is always whole lines, so that no secret is cut in half and goes unrecognised.
const maxPart = maxText - 200

func (p params) wantsPart() bool { return p.Tail > 0 || p.FromLine > 0 || p.Lines > 0 }

func (v *view) fileToRead(given params) (entry, error) {
	if given.Tail > 0 && (given.FromLine > 0 || given.Lines > 0) {
		return entry{}, adapter.Lacks(card.NeedsParameter, "tail cannot be given with from_line or lines").Remedy("Ask for the end of the file or for a part of it.")
	}
	p, err := v.roots.locateEntry(given.Path)
	if err != nil {
		return entry{}, err
	}
	e, err := v.follow(p)
	if err == nil {
		err = e.wantFile()
	}
	if err == nil && e.size() > maxText && !given.wantsPart() {
		err = e.tooLarge()
	}
	return e, err
}

func (v *view) planRead(given params) (adapter.Step, error) {
	e, err := v.fileToRead(given)
	summary := "Read " + e.String()
	switch {
	case given.Tail > 0:
		summary = fmt.Sprintf("Read the last %s of %s", count(given.Tail, "line"), e.place)
	case given.wantsPart():
		summary = fmt.Sprintf("Read %s from line %d", e.place, max(given.FromLine, 1))
	}
	return adapter.Step{Summary: summary, Facts: rootFacts(e.place)}, err
}

func (v *view) read(ctx context.Context, given params) (string, error) {
	e, err := v.fileToRead(given)
	if err != nil {
		return "", err
	}
	if !given.wantsPart() {
		return e.readText()
	}
	file, err := e.open()
	if err != nil {
		return "", e.unusable(err)
	}
	defer closeQuietly(file)
	var part []byte
	if given.Tail > 0 {
		part, err = lastLines(file, e.size(), given.Tail)
	} else {
		part, err = someLines(cancellable{ctx, file}, max(given.FromLine, 1), given.Lines)
	}
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return "", adapter.Lacks(card.NeedsTarget, "%s has a line of over %s, the most that is read", e.place, size(maxText)).Remedy("Name a text file with shorter lines.")
	case err != nil:
		return "", e.unusable(err)
	case bytes.IndexByte(part, 0) >= 0:
		return "", e.notText()
	}
	return strings.ToValidUTF8(string(part), "?"), nil // a log often holds a few stray bytes
}

// someLines returns n lines from the given one on, or all that fit if n is zero.
func someLines(file io.Reader, first, n int) (part []byte, err error) {
	lines := bufio.NewReaderSize(file, 128<<10)
	for number, start := 1, 0; n == 0 || number-first < n; {
		piece, err := lines.ReadSlice('\n')
		if number >= first {
			part = append(part, piece...)
		}
		switch {
		case len(part) > maxPart && start == 0:
			return nil, bufio.ErrTooLong
		case len(part) > maxPart:
			return fmt.Appendf(part[:start], "… cut at %s; go on with from_line=%d", size(maxText), number), nil
		case err == nil:
			number, start = number+1, len(part)
		case errors.Is(err, io.EOF) && len(part) == 0 && first > 1:
			return fmt.Appendf(nil, "… the file ends before line %d", first), nil
		case errors.Is(err, io.EOF):
			return part, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
	return part, nil
}

// lastLines reads only the end of the file.
func lastLines(file io.ReaderAt, length int64, n int) ([]byte, error) {
	for window := min(length, 32<<10); ; window = min(length, maxPart) {
		end := make([]byte, window)
		read, err := file.ReadAt(end, length-window)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		end = end[:read]
		start, found := len(bytes.TrimSuffix(end, []byte("\n"))), 0
		for ; found < n; found++ {
			previous := bytes.LastIndexByte(end[:start], '\n')
			if previous < 0 {
				break
			}
			start = previous
		}
		switch {
		case found == n:
			return end[start+1:], nil
		case window == length:
			return end, nil
		case window == maxPart && found == 0:
			return nil, bufio.ErrTooLong
		case window == maxPart:
			return append(fmt.Appendf(nil, "… only the last %s fit", count(found, "line")), end[start:]...), nil
		}
	}
}
