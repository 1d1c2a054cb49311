package connect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/ancientos/ancient/host/config"
	"github.com/ancientos/ancient/host/home"
)

// table is a decoded object of a settings file, whose shape is the agent's business.
type table = map[string]any

// format edits one syntax, and leaves the rest of a file as its owner wrote it.
type format interface {
	decode(text []byte) (table, error)
	// add and remove take the keys that lead to a member. add makes the missing parents.
	add(text []byte, path []string, value any) ([]byte, error)
	remove(text []byte, path []string) ([]byte, error)
}

// document is a settings file in memory.
type document struct {
	path   string
	format format
	// original is nil if there is no such file.
	original, text []byte
	root           table
}

func readDocument(path string) (*document, error) {
	original, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return parseDocument(path, original)
}

func parseDocument(path string, original []byte) (_ *document, err error) {
	d := &document{path: path, format: jsonFormat{}, original: original, text: bytes.Clone(config.Text(original))}
	if filepath.Ext(path) == ".toml" {
		d.format = tomlFormat{}
	}
	if d.root, err = d.format.decode(d.text); err != nil {
		return nil, fmt.Errorf("%s cannot be read, so nothing was changed: %w", path, err)
	}
	return d, nil
}

// get returns nil if there is no such member.
func (d *document) get(path ...string) (value any) {
	value = d.root
	for _, key := range path {
		parent, _ := value.(table)
		value = parent[key]
	}
	return value
}

// set replaces a member, or removes it if value is nil.
func (d *document) set(path []string, value any) (err error) {
	text := d.text
	if d.get(path...) != nil {
		text, err = d.format.remove(text, path)
	}
	if err == nil && value != nil {
		text, err = d.format.add(text, path, value)
	}
	edited := &document{}
	if err == nil {
		edited.root, err = d.format.decode(text)
	}
	if err == nil && (edited.get(path...) == nil) != (value == nil) {
		err = errors.New("it is written inside another value")
	}
	if err != nil {
		return fmt.Errorf("%s: %q cannot be changed: %w", d.path, path[len(path)-1], err)
	}
	d.text, d.root = text, edited.root
	return nil
}

// names returns the strings of a list.
func (d *document) names(path ...string) (names []string) {
	list, _ := d.get(path...).([]any)
	for _, item := range list {
		if name, ok := item.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

func (d *document) sameAt(path []string, other *document) bool {
	return reflect.DeepEqual(d.get(path...), other.get(path...))
}

// convert fills a struct from a decoded value, and fails on a field that it lacks.
func convert(value, into any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// writeFile replaces a file, or the file that it links to. With a mode of zero it keeps the one that it has.
func writeFile(path string, content []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && mode == 0 {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := home.WriteFile(path, content); err != nil || mode == 0 {
		return err
	}
	return os.Chmod(path, mode)
}
