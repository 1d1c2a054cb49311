package main

import (
	"errors"
	"path"
	"strings"

	"github.com/ancientos/ancient/plugins/guest"
)

const extension = ".md"

// note is one file. Its content is kept exactly as it was saved.
type note struct{ path, content string }

// task is a list item with a checkbox.
type task struct {
	note *note
	text string
	open bool
	// mark is the offset in the note of the character between the brackets.
	mark int
}

func isNote(name string) bool { return strings.EqualFold(path.Ext(name), extension) }

// open reads the note with a name, in any letter case. One that is not there is empty.
func open(name string) (*note, error) {
	if name = path.Clean(strings.TrimSpace(name)); !isNote(name) {
		name += extension
	}
	n := &note{path: "."}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' {
			return nil, errors.New(name + " is hidden, or outside the notes")
		}
		entries, err := folder.List(n.path)
		if err != nil && err != guest.ErrNotExist {
			return nil, err
		}
		n.path = path.Join(n.path, spelling(entries, part))
	}
	var err error
	if n.content, err = folder.Read(n.path); err != nil && err != guest.ErrNotExist {
		return nil, err
	}
	return n, n.checkEncoding()
}

// checkEncoding refuses UTF-16, in which a task would go unseen and an added line be garbled.
func (n *note) checkEncoding() error {
	if strings.Contains(n.content, "\x00") {
		return errors.New(n.path + " is not UTF-8 text: save it as UTF-8")
	}
	return nil
}

// spelling returns the entry that name stands for, or else name.
func spelling(entries []guest.Entry, name string) string {
	found := name
	for _, entry := range entries {
		if entry.Name == name {
			return name
		}
		if strings.EqualFold(entry.Name, name) {
			found = entry.Name
		}
	}
	return found
}

// walk visits the notes below dir, and returns the paths that it could not read.
func walk(dir string, visit func(*note)) (unread []string) {
	entries, err := folder.List(dir)
	if err != nil {
		return []string{dir}
	}
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name); {
		case entry.Name[0] == '.':
		case entry.Dir:
			unread = append(unread, walk(name, visit)...)
		case isNote(name):
			content, err := folder.Read(name)
			if n := (&note{name, content}); err != nil || n.checkEncoding() != nil {
				unread = append(unread, name)
			} else {
				visit(n)
			}
		}
	}
	return unread
}

// tasks returns the note's tasks, but for those in fenced code.
func (n *note) tasks() (tasks []task) {
	end, fence := 0, ""
	for line := range strings.Lines(n.content) {
		end += len(line)
		item := strings.TrimLeft(line, " \t>\uFEFF")
		if fence != "" {
			if strings.HasPrefix(item, fence) {
				fence = ""
			}
			continue
		}
		if strings.HasPrefix(item, "```") && strings.Count(item, "```") == 1 || strings.HasPrefix(item, "~~~") {
			fence = item[:len(item)-len(strings.TrimLeft(item, item[:1]))]
			continue
		}
		gap := max(strings.IndexAny(item, " \t"), 0)
		bullet, box := item[:gap], strings.TrimLeft(item[gap:], " \t")
		if isBullet(bullet) && len(box) > 4 && box[0] == '[' && box[2:4] == "] " && strings.Contains(" xX", box[1:2]) {
			if text := strings.TrimSpace(box[4:]); text != "" {
				tasks = append(tasks, task{note: n, text: text, open: box[1] == ' ', mark: end - len(box) + 1})
			}
		}
	}
	return tasks
}

func isBullet(word string) bool {
	rest := strings.TrimLeft(word, "0123456789")
	if rest != word {
		return rest == "." || rest == ")"
	}
	return word == "-" || word == "*" || word == "+"
}

// count returns how often some whole lines occur in the note.
func (n *note) count(lines string) (count int) {
	rest := "\n" + strings.ReplaceAll(strings.TrimPrefix(n.content, "\uFEFF"), "\r\n", "\n") + "\n"
	for {
		i := strings.Index(rest, "\n"+lines+"\n")
		if i < 0 {
			return count
		}
		count, rest = count+1, rest[i+len(lines)+1:]
	}
}

// with returns the content with lines added, ending as the note's own do.
func (n *note) with(lines string) string {
	if n.content != "" && !strings.HasSuffix(n.content, "\n") {
		lines = "\n" + lines
	}
	if lines += "\n"; strings.Contains(n.content, "\r\n") {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	return n.content + lines
}
