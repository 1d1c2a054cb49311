package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// grammar holds the templates of the reading, and the lists that they draw on.
// docs/routing.md gives the notation.
type grammar struct {
	lists     map[string][]string
	templates []template
}

type template struct {
	text   string
	labels []string
}

func readGrammar(dir string) (*grammar, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.txt"))
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("no templates under %s", dir)
	}
	g := &grammar{lists: map[string][]string{}}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var section string
		for line := range strings.Lines(string(data)) {
			switch line = strings.TrimSpace(line); {
			case line == "" || line[0] == '#':
			case line[0] == '[':
				section = strings.Trim(line, "[]")
			case filepath.Base(path) == "lists.txt":
				g.lists[section] = append(g.lists[section], alternatives(line)...)
			default:
				g.templates = append(g.templates, template{line, strings.Fields(section)})
			}
		}
	}
	return g, nil
}

// alternatives splits text at the bars that are in no brackets.
func alternatives(text string) (all []string) {
	depth, start := 0, 0
	for i, c := range text {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == '|' && depth == 0:
			all, start = append(all, text[start:i]), i+1
		}
	}
	return append(all, text[start:])
}

// closing returns the index of the bracket that closes the one at the start of text.
func closing(text string, open, shut byte) (int, error) {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case open:
			depth++
		case shut:
			if depth--; depth == 0 {
				return i, nil
			}
		}
	}
	return 0, fmt.Errorf("%q is not closed", text)
}

// draft is a sentence that is being made from a template.
type draft struct {
	*grammar
	random     *rand.Rand
	text       []byte
	tags       []string // for each byte of text
	labels     []string
	principals []string
}

func (d *draft) write(text, tag string) {
	for i := range len(text) {
		if n := len(d.text); text[i] != ' ' || n > 0 && d.text[n-1] != ' ' {
			d.text, d.tags = append(d.text, text[i]), append(d.tags, tag)
		}
	}
}

// expand appends one of the sentences that text stands for.
func (d *draft) expand(text, tag string) (err error) {
	for text != "" && err == nil {
		end := 0
		switch name := leadingName(text[1:]); text[0] {
		case '(':
			if end, err = closing(text, '(', ')'); err == nil {
				err = d.expand(d.pick(alternatives(text[1:end])), tag)
			}
		case '<':
			if end, err = closing(text, '<', '>'); err == nil {
				err = d.expand(text[len(name)+2:end], name)
			}
		case '$':
			if end = len(name); d.lists[name] == nil {
				return fmt.Errorf("there is no list %q", name)
			}
			err = d.expand(strings.TrimSpace(d.pick(d.lists[name])), tag)
		case '+':
			end, d.labels = len(name), append(d.labels, name)
		case '%':
			end = d.invent(text[1:], tag)
		default:
			d.write(text[:1], tag)
		}
		text = text[end+1:]
	}
	return err
}

// invent writes a made-up word or principal, and returns the length of the keyword that asked for it.
func (d *draft) invent(keyword, tag string) int {
	name := madeUpName(d.random)
	switch {
	case strings.HasPrefix(keyword, "who"):
		if d.random.IntN(10) > 0 { // the rest are names that the asker has got wrong
			d.principals = append(d.principals, name)
		}
		d.write(name, tag)
		return len("who")
	case strings.HasPrefix(keyword, "Word"):
		name = strings.ToUpper(name[:1]) + name[1:]
	case !strings.HasPrefix(keyword, "word"):
		d.write("%", tag)
		return 0
	}
	d.write(name, tag)
	return len("word")
}

func (d *draft) pick(options []string) string { return options[d.random.IntN(len(options))] }

func leadingName(text string) string {
	return text[:len(text)-len(strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz_"))]
}
