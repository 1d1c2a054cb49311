package template_test

import (
	"strings"
	"testing"

	"github.com/ancientos/ancient/adapters/adaptertest"
	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
)

func fill(text, params string) (string, error) {
	t, err := template.Parse("setting", text, []string{"a", "b"})
	if err != nil {
		return "", err
	}
	values, err := template.Decode([]byte(params))
	if err != nil {
		return "", err
	}
	return t.Fill(template.Input{Values: values, Secrets: adapter.NewSecrets(map[string]string{"s": "{a}"}, nil)}, template.Verbatim)
}

func TestFill(t *testing.T) {
	for text, want := range map[string]string{
		"{a}/{b}":               "{secret.s}{b}/12345678901234567890",
		"{secret.s}":            "{a}",
		`{"n":{"m":{b}}}`:       `{"n":{"m":12345678901234567890}}`,
		"{{print}} {{{end}}}":   "{print} {{end}}",
		"{{.Names}} {} ${HOME}": "{{.Names}} {} ${HOME}",
		"":                      "",
	} {
		if got, err := fill(text, `{"a": "{secret.s}{b}", "b": 12345678901234567890}`); got != want || err != nil {
			t.Errorf("%q became %q, %v; want %q", text, got, err, want)
		}
	}
	for text, words := range map[string]string{
		"{c}": "setting: {c} is not a declared parameter", "{secret.x}": `"x" is not declared`,
	} {
		_, err := fill(text, `{}`)
		adaptertest.WantError(t, err, words)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("x{a}{{b}}${c}{secret.s}}")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := template.Parse("setting", text, []string{"a", "b"})
		if err != nil || strings.Contains(text, "{{") {
			return
		}
		values := template.Values{"a": []byte(`"{a}"`), "b": []byte(`"{b}"`)}
		if got, err := parsed.Fill(template.Input{Values: values, ForReview: true}, template.Verbatim); got != text {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	})
}
