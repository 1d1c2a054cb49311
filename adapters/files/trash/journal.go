package trash

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const journalName = "journal.jsonl"

// Entry is what a step found out about one of its files only when it ran. It
// is written before the change that it describes.
type Entry struct {
	Action string `json:"-"`
	// Name is unique in the action, and is the item's name in the action's folder.
	Name string `json:"name"`
	// Path is the file as the operator knows it.
	Path  string    `json:"path"`
	Time  time.Time `json:"time"`
	Store string    `json:"store,omitempty"`
	// Promise is zero if no item is kept.
	Promise `json:"promise,omitzero"`
	// Made is how many of the folders above the file the step created.
	Made int `json:"made,omitempty"`
	// Before and After are the file's states around a tool's run.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// RenamedTo is the Name of the entry that a tool moved this file to.
	RenamedTo string `json:"renamed_to,omitempty"`
	// Folders are those whose names the step changes, as they were before it.
	Folders []Folder `json:"folders,omitempty"`
}

// Folder is what an undo needs to set a folder's modification time back.
type Folder struct {
	Path     string    `json:"path"`
	Modified time.Time `json:"modified"`
	// Names is the SHA-256 of the names in it.
	Names string `json:"names"`
}

// Until is when the entry may be removed.
func (e Entry) Until() time.Time { return e.Time.Add(cmp.Or(e.For, defaultDays*day)) }

// Record appends to an action's journal; a later entry replaces one of the
// same name. It returns the files and folders that the caller has to sync.
func (t *Trash) Record(e Entry) (changed []string, err error) {
	if changed, err = t.Prepare("", e.Action); err != nil {
		return nil, err
	}
	line, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(t.dir, e.Action, journalName)
	journal, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	// The line break comes first, to end a line that a full disk cut short.
	_, err = journal.Write(append([]byte{'\n'}, line...))
	return append(changed, path, filepath.Dir(path)), errors.Join(err, journal.Close())
}

// Count adds a newly kept item to the total that the limit applies to.
func (t *Trash) Count(p Promise) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.used += p.Counted()
}

// Journal returns an action's entries by name.
func (t *Trash) Journal(action string) (map[string]Entry, error) {
	data, err := os.ReadFile(filepath.Join(t.dir, action, journalName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries := map[string]Entry{}
	for line := range bytes.Lines(data) {
		if e := (Entry{Action: action}); json.Unmarshal(line, &e) == nil && filepath.IsLocal(e.Name) {
			entries[e.Name] = e
		}
	}
	return entries, nil
}

// Location is where an entry's item is, if it has one.
func (t *Trash) Location(e Entry) string { return filepath.Join(t.Store(e.Store), e.Action, e.Name) }

// actions returns the actions that have a folder.
func (t *Trash) actions() ([]fs.DirEntry, error) {
	all, err := os.ReadDir(t.dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return slices.DeleteFunc(all, func(d fs.DirEntry) bool { return !d.IsDir() || d.Name() == temporaries }), err
}

// Items returns the entries whose items are there, oldest first.
func (t *Trash) Items() (items []Entry, err error) {
	actions, err := t.actions()
	for _, action := range actions {
		entries, unread := t.Journal(action.Name())
		err = cmp.Or(err, unread)
		for _, e := range entries {
			if e.For == 0 {
				continue
			}
			if _, err := os.Lstat(t.Location(e)); err == nil {
				items = append(items, e)
			}
		}
	}
	slices.SortFunc(items, func(a, b Entry) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Path, b.Path)) })
	return items, err
}
