// Package template reads settings that hold {parameter} and {secret.NAME}
// placeholders. A setting is split once, before any request exists, so a value
// is never searched for placeholders.
package template

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
)

const namePattern = `(?:secret\.[A-Za-z0-9_-]+|[A-Za-z_][A-Za-z0-9_-]*)`

var placeholder = regexp.MustCompile(`\{\{` + namePattern + `\}\}|\{` + namePattern + `\}`)

// Kind tells the parts of a template apart.
type Kind int

// The kinds of part.
const (
	Literal Kind = iota
	Param
	Secret
)

// Part is literal text, or the name of a parameter or a secret.
type Part struct {
	Kind Kind
	Text string
}

// Template is a setting in its parts. No literal is empty or follows another.
type Template []Part

// Parse splits text. Braces around anything but a name are literal, as is a
// shell's ${VARIABLE}; {{name}} stands for the literal {name}.
func Parse(setting, text string, params []string) (Template, error) {
	var t Template
	at := 0
	for _, span := range placeholder.FindAllStringIndex(text, -1) {
		before, name := text[at:span[0]], text[span[0]+1:span[1]-1]
		t, at = t.withLiteral(before), span[1]
		secret, isSecret := strings.CutPrefix(name, "secret.")
		switch {
		case name[0] == '{':
			t = t.withLiteral(name)
		case isSecret:
			t = append(t, Part{Secret, secret})
		case slices.Contains(params, name):
			t = append(t, Part{Param, name})
		case strings.HasSuffix(before, "$"):
			t = t.withLiteral("{" + name + "}")
		default:
			return nil, fmt.Errorf("%s: {%s} is not a declared parameter; declare it, or write {{%[2]s}} for the braces themselves", setting, name)
		}
	}
	return t.withLiteral(text[at:]), nil
}

func (t Template) withLiteral(text string) Template {
	if text == "" {
		return t
	}
	if last := len(t) - 1; last >= 0 && t[last].Kind == Literal {
		t[last].Text += text
		return t
	}
	return append(t, Part{Literal, text})
}

// Has reports whether any part is of this kind.
func (t Template) Has(kind Kind) bool {
	return slices.ContainsFunc(t, func(p Part) bool { return p.Kind == kind })
}

// Names lists the parameters or the secrets that t uses.
func (t Template) Names(kind Kind) (names []string) {
	for _, part := range t {
		if part.Kind == kind {
			names = append(names, part.Text)
		}
	}
	return names
}

// Omitted reports whether t uses parameters, and all of them were left out.
func (t Template) Omitted(values Values) bool {
	return t.Has(Param) && !slices.ContainsFunc(t, func(p Part) bool { return p.Kind == Param && values[p.Text] != nil })
}

// Split cuts t wherever its literal text has the separator.
func (t Template) Split(separator string) []Template {
	pieces := []Template{nil}
	for _, part := range t {
		if part.Kind != Literal {
			pieces[len(pieces)-1] = append(pieces[len(pieces)-1], part)
			continue
		}
		for i, text := range strings.Split(part.Text, separator) {
			if i > 0 {
				pieces = append(pieces, nil)
			}
			pieces[len(pieces)-1] = pieces[len(pieces)-1].withLiteral(text)
		}
	}
	return pieces
}

// Prefix is the literal text before the first placeholder.
func (t Template) Prefix() string {
	if len(t) == 0 || t[0].Kind != Literal {
		return ""
	}
	return t[0].Text
}

// Sample fills every placeholder with text, for checking a setting's form.
func (t Template) Sample(text string) string {
	var out strings.Builder
	for _, part := range t {
		if part.Kind == Literal {
			out.WriteString(part.Text)
		} else {
			out.WriteString(text)
		}
	}
	return out.String()
}

// Escape makes a value safe to follow the text before it, or refuses it.
type Escape func(before string, value Value) (string, error)

// Verbatim is the Escape for a place where no character is special.
func Verbatim(_ string, value Value) (string, error) { return value.Text, nil }

// Input is what fills a template.
type Input struct {
	Values  Values
	Secrets *adapter.Secrets
	// ForReview leaves each {secret.NAME} as it is written.
	ForReview bool
}

// Fill replaces the placeholders. Its errors are *adapter.Unavailable.
func (t Template) Fill(in Input, escape Escape) (string, error) {
	if len(t) == 1 && t[0].Kind == Literal {
		return t[0].Text, nil
	}
	var out strings.Builder
	for _, part := range t {
		text := part.Text
		if part.Kind == Secret && in.ForReview {
			text = "{secret." + part.Text + "}"
		} else if part.Kind != Literal {
			value, err := in.value(part)
			if err != nil {
				return "", err
			}
			if text, err = escape(out.String(), value); err != nil {
				return "", err
			}
		}
		out.WriteString(text)
	}
	return out.String(), t.Confine(in.Values, t.isInPath)
}

func (in Input) value(part Part) (Value, error) {
	if part.Kind == Param {
		return in.Values.Get(part.Text)
	}
	secret, err := in.Secrets.Get(part.Text)
	return Value{Name: "secret." + part.Text, Text: secret}, err
}
