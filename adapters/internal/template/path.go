package template

import (
	"strings"

	"github.com/ancientos/ancient/host/adapter"
)

const slashes = `/\`

// Confine refuses values that would lead out of the path that t spells, or
// stand for the whole of its folder. inPath says which parts are in a path.
func (t Template) Confine(values Values, inPath func(part int) bool) error {
	var filled strings.Builder
	var last Value
	for i, part := range t {
		switch {
		case part.Kind == Literal:
			filled.WriteString(part.Text)
		case part.Kind == Secret || !inPath(i):
			filled.WriteString("x")
		default:
			value, err := values.Get(part.Text)
			if err != nil {
				return err
			}
			wholeStep := endsFolder(filled.String()) || value.Text == "" && strings.HasPrefix(t[i+1:].Prefix(), "/")
			if wholeStep && strings.Trim(value.Text, slashes) == "" {
				return value.Refuse("is empty, so the path would address something else", "Give it a value.")
			}
			last = value
			filled.WriteString(value.Text)
		}
	}
	if last.Name != "" && adapter.DotSegments(filled.String()) > adapter.DotSegments(t.Sample("x")) {
		return last.Refuse(`would put "." or ".." in a path, which would address something else`, "Give a name in its place.")
	}
	return nil
}

func endsFolder(text string) bool {
	return strings.HasSuffix(text, "/") || strings.HasSuffix(text, `\`)
}

// isInPath reports whether the literal text that touches a part has a slash.
func (t Template) isInPath(part int) bool {
	before, after := t[:part].Sample("x"), t[part+1:].Sample("x")
	before = before[strings.LastIndexFunc(before, adapter.EndsPath)+1:]
	if end := strings.IndexFunc(after, adapter.EndsPath); end >= 0 {
		after = after[:end]
	}
	// A backslash counts only before the value: after it, it is often JSON's "\n".
	return strings.Contains(before+after, "/") || endsFolder(before)
}
