// Package config reads ancient.toml strictly, resolves the secrets that it
// refers to, and notices when it changes. What the tables mean is for the
// program's wiring to say.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/agext/levenshtein"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	name = "ancient.toml"
	// MaxSize is room for tens of thousands of capabilities.
	MaxSize = 8 << 20
)

var goTypes = regexp.MustCompile(`cannot (?:decode|store) TOML (\w[\w ]*?) into .*? of type (\S+)`)

// byteAsCharacter is how the TOML parser names the first byte of a character.
var byteAsCharacter = regexp.MustCompile(` ?U\+00[89A-F][0-9A-F]( '.')?`)

// Text returns a text file as UTF-8. A byte-order mark says that it is UTF-16, and is dropped.
func Text(file []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), file) // these decoders replace what they cannot read
	return text
}

// Decode fills settings, a pointer to a struct, from UTF-8 text, and refuses any key that it has
// no field for. Errors name the line, and never quote it: it may hold a secret.
func Decode(data []byte, settings any) error {
	if len(data) > MaxSize {
		return fmt.Errorf("%s is larger than the limit of %d MiB", name, MaxSize>>20)
	}
	err := decode(data, settings)
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := strict.Errors[0].Position()
		return fmt.Errorf("%s line %d: %s", name, line, unknownKey(reflect.TypeOf(settings), strict.Errors[0].Key()))
	}
	if invalid, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := invalid.Position()
		cause := goTypes.ReplaceAllString(strings.TrimPrefix(invalid.Error(), "toml: "), "this setting takes $2, not a TOML $1")
		if character := unusualCharacter(data, line, column); character != "" {
			cause = byteAsCharacter.ReplaceAllString(cause, "") + ", at " + character
		}
		return fmt.Errorf("%s line %d: %s", name, line, cause)
	}
	if err != nil {
		return fmt.Errorf("%s line %d: %w", name, lineOf(err, data, reflect.TypeOf(settings).Elem()), err)
	}
	return nil
}

// unusualCharacter names the character at a position unless it is ASCII. The column counts bytes.
func unusualCharacter(data []byte, line, column int) string {
	text := bytes.SplitN(data, []byte("\n"), line+1)[line-1]
	r, size := utf8.DecodeRune(text[min(column-1, len(text)):])
	switch {
	case size == 1 && r == 0:
		return "a zero byte, as in UTF-16 without a byte-order mark: save the file as UTF-8"
	case size == 0 || r < utf8.RuneSelf:
		return ""
	case size == 1:
		return "a byte that is not UTF-8: save the file as UTF-8"
	}
	return fmt.Sprintf("%#U", r)
}

func decode(data []byte, settings any) error {
	return toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(settings)
}

// lineOf finds the statement behind an error that came with no position: the
// first at which the file, read only that far, fails in the same way.
func lineOf(fault error, data []byte, settings reflect.Type) int {
	var starts []int
	var parser unstable.Parser
	for parser.Reset(data); parser.NextExpression(); {
		key := parser.Expression().Key()
		key.Next()
		starts = append(starts, bytes.LastIndexByte(data[:key.Node().Raw.Offset], '\n')+1)
	}
	starts = append(starts, len(data))
	at := sort.Search(len(starts)-1, func(i int) bool {
		err := decode(data[:starts[i+1]], reflect.New(settings).Interface())
		return err != nil && err.Error() == fault.Error()
	})
	return 1 + bytes.Count(data[:starts[at]], []byte("\n"))
}

func unknownKey(t reflect.Type, path []string) string {
	for i, key := range path {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() == reflect.Map {
			t = t.Elem()
			continue
		}
		if t.Kind() != reflect.Struct {
			break
		}
		field, nearest := lookup(t, key)
		if field == nil && nearest != "" {
			return fmt.Sprintf("there is no setting %q; did you mean %q?", strings.Join(path[:i+1], "."), nearest)
		} else if field == nil {
			break
		}
		t = field
	}
	return fmt.Sprintf("there is no setting %q", strings.Join(path, "."))
}

// lookup returns the type of a struct's setting, or else the name that is most like key.
func lookup(t reflect.Type, key string) (field reflect.Type, nearest string) {
	best := 0.55
	for _, f := range reflect.VisibleFields(t) {
		tag, _, _ := strings.Cut(f.Tag.Get("toml"), ",")
		if strings.EqualFold(tag, key) {
			return f.Type, ""
		}
		if likeness := levenshtein.Match(strings.ToLower(key), tag, nil); likeness > best {
			best, nearest = likeness, tag
		}
	}
	return nil, nearest
}

// TableError is a fault in a table that is valid TOML.
type TableError struct {
	Table string
	Err   error
}

// In returns err, if there is one, as a fault of a table such as "capability.lamp".
func In(table string, err error) error {
	if err == nil {
		return nil
	}
	return &TableError{Table: table, Err: err}
}

func (e *TableError) Error() string { return fmt.Sprintf("[%s]: %v", e.Table, e.Err) }
func (e *TableError) Unwrap() error { return e.Err }

// Locate puts the file's name, and the line of the table at fault, before err.
func Locate(data []byte, err error) error {
	if fault, ok := errors.AsType[*TableError](err); ok {
		bare := strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "")
		for i, line := range strings.Split(string(data), "\n") {
			if line = bare.Replace(line); strings.HasPrefix(line, "["+fault.Table+"]") || strings.HasPrefix(line, "["+fault.Table+".") {
				return fmt.Errorf("%s line %d, %w", name, i+1, err)
			}
		}
	}
	return fmt.Errorf("%s: %w", name, err)
}
