package counsel

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

var (
	shellWord = regexp.MustCompile(`(?:[^\s"']|"[^"]*"|'[^']*')+`)
	// harmless is a value that any shell takes as text once it is in single quotes.
	harmless    = regexp.MustCompile(`^[\pL\pN _.,:/@+-]+$`)
	invokeWords = []string{"run", "invoke", "call", "exec", "execute", "do"}
	separators  = strings.NewReplacer("-", "_", ".", "_")
)

// maxNameWords is how many words may spell a capability, as in "files delete".
const maxNameWords = 3

// maxValue bounds a value that is shown as part of a request.
const maxValue = 400

// parameters is the part of a capability's schema that names them.
type parameters struct {
	Properties map[string]json.RawMessage `json:"properties"`
	Required   []string                   `json:"required"`
}

func parametersOf(c card.Capability) (p parameters) {
	_ = json.Unmarshal([]byte(c.Schema), &p) // without a schema there are none
	return p
}

// asRequest turns the arguments of a luna-tools command into the request that
// the operator could make, or "" if they name no implemented capability. The
// result is built anew: of the model's text it keeps only harmless values.
func asRequest(arguments string, capabilities []card.Capability) string {
	words := shellWord.FindAllString(strings.ReplaceAll(arguments, "\\\n", " "), -1)
	capability, rest := named(words, capabilities)
	if capability == nil && len(words) > 0 && slices.Contains(invokeWords, strings.ToLower(words[0])) {
		capability, rest = named(words[1:], capabilities)
	}
	if capability == nil {
		return ""
	}
	values := assign(rest, parametersOf(*capability))
	request := "ancient do " + capability.Name
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch value := values[name]; {
		case len(value) > maxValue || !harmless.MatchString(value):
			request += " " + name + "=…"
		case strings.Contains(value, " "):
			request += " " + name + "='" + value + "'"
		default:
			request += " " + name + "=" + value
		}
	}
	if hasTrigger(request) {
		return ""
	}
	return request
}

// named finds the capability that the most leading words spell.
func named(words []string, capabilities []card.Capability) (*card.Capability, []string) {
	for n := min(maxNameWords, len(words)); n > 0; n-- {
		name := separators.Replace(strings.Join(words[:n], "_"))
		i := slices.IndexFunc(capabilities, func(c card.Capability) bool {
			return c.Adapter != "" && len(c.Name) == len(name) && strings.EqualFold(separators.Replace(c.Name), name)
		})
		if i >= 0 {
			return &capabilities[i], words[n:]
		}
	}
	return nil, nil
}

// assign reads name=value, --name=value and --name value. Bare words go to the
// required parameters, but only if there are as many of the one as of the other.
func assign(words []string, p parameters) map[string]string {
	values := map[string]string{}
	var bare []string
	for i := 0; i < len(words); i++ {
		name, value, joined := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		_, declared := p.Properties[name]
		switch isOption := strings.HasPrefix(words[i], "-"); {
		case declared && joined:
			values[name] = unquote(value)
		case declared && isOption && i+1 < len(words):
			i++
			values[name] = unquote(words[i])
		case !isOption && !joined:
			bare = append(bare, unquote(words[i]))
		}
	}
	lacking := slices.DeleteFunc(p.Required, func(name string) bool { return values[name] != "" })
	for i, name := range lacking {
		if values[name] = ""; len(bare) == len(lacking) {
			values[name] = bare[i]
		}
	}
	return values
}

func unquote(word string) string {
	if len(word) >= 2 && word[0] == word[len(word)-1] && (word[0] == '"' || word[0] == '\'') {
		return word[1 : len(word)-1]
	}
	return word
}
