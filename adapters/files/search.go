package files

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	maxFound       = 200
	maxFoundInFile = 20
	maxShownLine   = 200
	searchTime     = 30 * time.Second
)

var (
	errEnough = errors.New("enough has been found")
	errBinary = errors.New("the file is not text")
)

// search is one run of files_search.
type search struct {
	ctx     context.Context
	secrets *adapter.Secrets
	// starts are the files and folders to look in, and where names them.
	starts []entry
	where  string
	// query is caseless; names is nil if any name will do.
	query  string
	names  pattern
	found  []string
	unread int
	buffer []byte
}

func (v *view) newSearch(given params) (s *search, err error) {
	s = &search{secrets: v.secrets, query: caseless(given.Query)}
	if given.Matching != nil {
		s.names, err = parsePattern(*given.Matching)
	} else if s.query == "" {
		err = adapter.Lacks(card.NeedsParameter, "there is nothing to search for").Remedy("Give the text to find as query, or a pattern for names as matching.")
	}
	if err != nil {
		return nil, err
	}
	if given.Path == "" && len(v.roots) > 1 {
		s.where = "the workspace and the named roots"
		for _, root := range v.roots {
			if top, err := v.look(place{root, "."}); err != nil {
				s.unread++
			} else if !slices.ContainsFunc(s.starts, func(e entry) bool { return e.contains(top.place) }) {
				s.starts = append(slices.DeleteFunc(s.starts, func(e entry) bool { return top.contains(e.place) }), top)
			}
		}
		return s, nil
	}
	p, err := v.folderNamed(given.Path)
	if err != nil {
		return nil, err
	}
	start, err := v.follow(p)
	s.starts, s.where = []entry{start}, p.title()
	return s, err
}

func (p params) sought() string {
	switch {
	case p.Matching == nil:
		return fmt.Sprintf("%q", p.Query)
	case p.Query == "":
		return "names matching " + *p.Matching
	}
	return fmt.Sprintf("%q in files matching %s", p.Query, *p.Matching)
}

func (v *view) planSearch(given params) (adapter.Step, error) {
	s, err := v.newSearch(given)
	if err != nil {
		return adapter.Step{}, err
	}
	step := adapter.Step{Summary: fmt.Sprintf("Search %s for %s", s.where, card.Clip(given.sought(), maxShownLine))}
	for _, start := range s.starts {
		step.Facts = append(step.Facts, rootFacts(start.place)...)
	}
	return step, nil
}

func (v *view) search(ctx context.Context, given params) (string, error) {
	s, err := v.newSearch(given)
	if err != nil {
		return "", err
	}
	var cancel func()
	s.ctx, cancel = context.WithTimeout(ctx, searchTime)
	defer cancel()
	s.buffer = make([]byte, 64<<10)
	err = s.visit(s.starts)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, errEnough):
		s.found = append(s.found, fmt.Sprintf("… stopped at %d results; give a narrower path, query or matching", maxFound))
	case err != nil:
		s.found = append(s.found, fmt.Sprintf("… stopped after %v, before all was searched; give a narrower path or matching", searchTime))
	case len(s.found) == 0:
		s.found = append(s.found, fmt.Sprintf("Nothing was found in %s for %s.", s.where, card.Clip(given.sought(), maxShownLine)))
	}
	if s.unread > 0 {
		s.found = append(s.found, fmt.Sprintf("… %d of the files and folders could not be read", s.unread))
	}
	return strings.Join(s.found, "\n"), nil
}

// visit follows no link, and skips git's own folder.
func (s *search) visit(entries []entry) error {
	for _, e := range entries {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		named := s.names == nil || s.names.matches(e.name())
		if named && e.path != "." && s.holds(e.name()) {
			s.found = append(s.found, e.line(e.String()))
		}
		if named && e.kind == kindFile && s.query != "" {
			if err := s.scan(e); err != nil && !errors.Is(err, errBinary) {
				s.unread++
			}
		}
		if len(s.found) >= maxFound {
			return errEnough
		}
		if e.kind == kindFolder && e.name() != ".git" {
			children, err := e.all()
			if err != nil {
				s.unread++
			} else if err := s.visit(children); err != nil {
				return err
			}
		}
	}
	return s.ctx.Err()
}

// holds looks at text as a read would show it, so that a search cannot confirm a guess at a secret.
func (s *search) holds(text string) bool {
	return strings.Contains(caseless(text), s.query) && strings.Contains(caseless(s.secrets.Redact(text)), s.query)
}

// scan looks at many lines at once, and at single lines only where that finds something.
func (s *search) scan(e entry) error {
	file, err := e.open()
	if err != nil {
		return err
	}
	defer closeQuietly(file)
	blocks := bufio.NewScanner(cancellable{s.ctx, file})
	blocks.Buffer(s.buffer, maxText)
	blocks.Split(wholeLines)
	number, found := 0, 0
	for blocks.Scan() {
		block := blocks.Text()
		if !strings.Contains(caseless(block), s.query) {
			number += strings.Count(block, "\n")
			continue
		}
		for line := range strings.Lines(block) {
			if number++; !s.holds(line) {
				continue
			}
			if found++; found > maxFoundInFile && s.starts[0].kind != kindFile {
				s.found = append(s.found, card.VisibleLine(e.String())+": … more lines; search this file alone to see them")
				return nil
			}
			s.found = append(s.found, card.VisibleLine(fmt.Sprintf("%s:%d: %s", e.place, number, s.excerpt(line))))
			if len(s.found) >= maxFound {
				return nil
			}
		}
	}
	return blocks.Err()
}

// excerpt returns the part of a line around the query. Secrets go before it is cut.
func (s *search) excerpt(line string) string {
	line = strings.ReplaceAll(strings.TrimSpace(s.secrets.Redact(line)), "\t", " ")
	if start := strings.Index(caseless(line), s.query) - maxShownLine/2; len(line) > maxShownLine && start > 0 && start < len(line) {
		line = "…" + strings.ToValidUTF8(line[start:], "")
	}
	return card.Clip(line, maxShownLine)
}

func wholeLines(data []byte, atEnd bool) (advance int, block []byte, err error) {
	if bytes.IndexByte(data, 0) >= 0 {
		return 0, nil, errBinary
	}
	if advance = bytes.LastIndexByte(data, '\n') + 1; atEnd {
		advance = len(data)
	}
	if advance == 0 {
		return 0, nil, nil
	}
	return advance, data[:advance], nil
}
