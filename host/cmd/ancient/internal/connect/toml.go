package connect

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlFormat adds a member as a table at the end of the file.
type tomlFormat struct{}

func (tomlFormat) decode(text []byte) (table, error) {
	root := table{}
	return root, toml.Unmarshal(text, &root)
}

func (tomlFormat) add(text []byte, path []string, value any) ([]byte, error) {
	added, err := tomlTable(path, value)
	if len(text) > 0 {
		added = "\n" + added
	}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		added = "\n" + added
	}
	if bytes.Contains(text, []byte("\r\n")) {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return append(slices.Clip(text), added...), err
}

func tomlTable(path []string, value any) (string, error) {
	var keys []string
	for _, key := range path {
		line, err := toml.Marshal(map[string]int{key: 0}) // which quotes the key if it must
		if err != nil {
			return "", err
		}
		keys = append(keys, strings.TrimSuffix(string(line), " = 0\n"))
	}
	var body strings.Builder
	err := toml.NewEncoder(&body).SetTablesInline(true).Encode(value)
	return fmt.Sprintf("[%s]\n%s", strings.Join(keys, "."), body.String()), err
}

// remove drops each header and assignment under path. Comments on lines of their own stay.
func (tomlFormat) remove(text []byte, path []string) ([]byte, error) {
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(text)
	var kept []byte
	var header []string
	from, dropping := 0, false
	for parser.NextExpression() {
		expression := parser.Expression()
		start, keys := int(expression.Raw.Offset), []string(nil)
		if expression.Kind != unstable.Comment {
			for key := expression.Key(); key.Next(); {
				start, keys = int(key.Node().Raw.Offset), append(keys, string(key.Node().Data))
			}
			if expression.Kind == unstable.KeyValue {
				keys = slices.Concat(header, keys)
			} else {
				header = keys
			}
		}
		start = bytes.LastIndexByte(text[:start], '\n') + 1
		if !dropping {
			kept = append(kept, text[from:start]...)
		}
		from, dropping = start, len(keys) >= len(path) && slices.Equal(keys[:len(path)], path)
	}
	if !dropping {
		return append(kept, text[from:]...), parser.Error()
	}
	for _, blank := range []string{"\r\n", "\n"} { // the line that set the last table apart
		if bytes.HasSuffix(kept, []byte("\n"+blank)) {
			kept = kept[:len(kept)-len(blank)]
		}
	}
	return kept, parser.Error()
}
