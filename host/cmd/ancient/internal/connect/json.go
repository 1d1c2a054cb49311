package connect

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonFormat is JSON, with the comments and trailing commas that editors allow.
type jsonFormat struct{}

func parseJSON(text []byte) (hujson.Value, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	return hujson.Parse(bytes.Clone(text))
}

func (jsonFormat) decode(text []byte) (root table, err error) {
	tree, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	tree.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(tree.Pack()))
	decoder.UseNumber()
	return root, decoder.Decode(&root)
}

func pointer(path []string) (pointer string) {
	for _, key := range path {
		pointer += "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key)
	}
	return pointer
}

func parentOf(tree *hujson.Value, path []string) (*hujson.Object, error) {
	if found := tree.Find(pointer(path[:len(path)-1])); found != nil {
		if parent, ok := found.Value.(*hujson.Object); ok {
			return parent, nil
		}
	}
	return nil, errors.New("what holds it is not an object")
}

func (jsonFormat) add(text []byte, path []string, value any) ([]byte, error) {
	tree, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	for ; tree.Find(pointer(path[:len(path)-1])) == nil; path = path[:len(path)-1] {
		value = table{path[len(path)-1]: value}
	}
	if found := tree.Find(pointer(path[:len(path)-1])); found.Value.Kind() == 'n' { // null stands for no members
		found.Value = &hujson.Object{}
	}
	parent, err := parentOf(&tree, path)
	if err != nil {
		return nil, err
	}
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	indent := strings.Repeat("  ", len(path))
	encoded, err := json.MarshalIndent(value, indent, "  ")
	if err != nil {
		return nil, err
	}
	member, err := hujson.Parse(append([]byte(" "), bytes.ReplaceAll(encoded, []byte("\n"), []byte(newline))...))
	if len(parent.Members) == 0 && len(bytes.TrimSpace(parent.AfterExtra)) == 0 {
		parent.AfterExtra = []byte(newline + indent[2:])
	}
	name := hujson.Value{BeforeExtra: []byte(newline + indent), Value: hujson.String(path[len(path)-1])}
	parent.Members = append(parent.Members, hujson.ObjectMember{Name: name, Value: member})
	return tree.Pack(), err
}

func (jsonFormat) remove(text []byte, path []string) ([]byte, error) {
	tree, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	parent, err := parentOf(&tree, path)
	if err != nil {
		return nil, err
	}
	for i, member := range slices.Backward(parent.Members) {
		if member.Name.Value.(hujson.Literal).String() != path[len(path)-1] {
			continue
		}
		following := &parent.AfterExtra
		if i+1 < len(parent.Members) {
			following = &parent.Members[i+1].Name.BeforeExtra
		}
		*following = withComments(member.Name.BeforeExtra, *following)
		parent.Members = slices.Delete(parent.Members, i, i+1)
	}
	if n := len(parent.Members); n > 0 && len(bytes.TrimSpace(parent.Members[n-1].Value.AfterExtra)) == 0 {
		parent.Members[n-1].Value.AfterExtra = nil // anything else is written with a trailing comma
	} else if n == 0 && len(bytes.TrimSpace(parent.AfterExtra)) == 0 {
		parent.AfterExtra = nil
	}
	return tree.Pack(), nil
}

// withComments puts the comments that stood before a removed member in front of
// what followed it. They may be about the member before, or be a server that is commented out.
func withComments(before, following hujson.Extra) hujson.Extra {
	comments := bytes.TrimRight(before, " \t\r\n")
	if len(comments) == 0 {
		return following
	}
	if rest := bytes.TrimLeft(following, " \t\r"); !bytes.HasPrefix(rest, []byte("\n")) {
		comments = before // with the line end that closes a // comment
	}
	return slices.Concat(comments, following)
}
