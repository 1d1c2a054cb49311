package mcpserver

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestToolNamesFitEveryClientAndNeverCollide(t *testing.T) {
	part := rapid.SampledFrom([]string{"a", ".", "_", "ancient", "ask", strings.Repeat("x", 31)})
	name := rapid.Map(rapid.SliceOfN(part, 1, 4), func(parts []string) string { return strings.Join(parts, "") })
	valid := regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	rapid.Check(t, func(t *rapid.T) {
		seen := map[string]bool{}
		for capability, tool := range toolNames(rapid.SliceOfDistinct(name, rapid.ID).Draw(t, "capabilities"), false) {
			if !valid.MatchString(tool) || seen[tool] || ownTools[tool] != nil || valid.MatchString(capability) && ownTools[capability] == nil && tool != capability {
				t.Fatalf("%s is listed as %s", capability, tool)
			}
			seen[tool] = true
		}
	})
}

func FuzzListable(f *testing.F) {
	f.Add(`{"type":["object"],"properties":{"a":true,"b":false,"c":null,"d":{}},"required":[1]}`)
	f.Fuzz(func(t *testing.T, schema string) {
		var fields, properties map[string]json.RawMessage
		if err := json.Unmarshal(listable([]byte(schema)), &fields); err != nil || string(fields["type"]) != `"object"` {
			t.Fatalf("%s, %v", fields, err)
		}
		_ = json.Unmarshal(fields["properties"], &properties)
		for name, property := range properties {
			if property[0] != '{' {
				t.Errorf("%s is %s", name, property)
			}
		}
	})
}
