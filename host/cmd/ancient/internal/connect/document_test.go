package connect

import (
	"fmt"
	"testing"
)

// An edit either fails or changes only its own member.
func FuzzEdit(f *testing.F) {
	f.Add("top = 1\n[s.a]\nx = '''\n[s.b]\n''' # c\n[s.b]\ny = [\n1,\n]\n[[s.a.list]]\n[other]\ns.a = 2", true)
	f.Add("s.a.x = 1\r\n  s.'b' = { y = 2 }\r\n", true)
	f.Add("s = { a = {}, b = {} }", true)
	f.Add(`{"s": {"b": {}, /* c */ "a": {"x": 1}}, "top": [1,],}`, false)
	f.Add("{\"s\": { // c\n \"a\": 1, \"b\": 2}}", false)
	f.Add(`{"s": 1, "s": {"\u0061": {}}}`, false)
	f.Fuzz(func(t *testing.T, text string, isTOML bool) {
		rest := func(d *document) string {
			if parent, ok := d.get("s").(table); ok {
				if delete(parent, "a"); len(parent) == 0 {
					delete(d.root, "s")
				}
			}
			return fmt.Sprint(d.root)
		}
		name := map[bool]string{true: "f.toml", false: "f.json"}[isTOML]
		for _, value := range []any{nil, table{"new": "value"}} {
			before, err := parseDocument(name, []byte(text))
			after, _ := parseDocument(name, []byte(text))
			if err != nil || after.set([]string{"s", "a"}, value) != nil {
				continue
			}
			if fmt.Sprint(after.get("s", "a")) != fmt.Sprint(value) || rest(after) != rest(before) {
				t.Errorf("%q became %q", text, after.text)
			}
		}
	})
}
