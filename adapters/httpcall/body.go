package httpcall

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"strings"

	"github.com/ancientos/ancient/adapters/internal/template"
)

const jsonType = "application/json"

type body struct {
	template.Template
	contentType string
	escape      template.Escape
}

func parseBody(setting, contentType string, params []string) (body, error) {
	t, err := template.Parse("body", setting, params)
	if err != nil || len(t) == 0 {
		return body{}, err
	}
	if contentType == "" {
		contentType = "text/plain; charset=utf-8"
		if start := strings.TrimSpace(t.Prefix()); strings.IndexAny(start, "{[") == 0 {
			contentType = jsonType
		}
	}
	b := body{Template: t, contentType: contentType, escape: template.Verbatim}
	switch kind, _, _ := strings.Cut(strings.ToLower(contentType), ";"); {
	case strings.Contains(kind, "json"):
		b.escape = inJSON
		// "null" is whole in a string and outside one; "1" cannot end an escape.
		if !json.Valid([]byte(t.Sample("null"))) || !json.Valid([]byte(t.Sample("1"))) {
			return b, errors.New("body: it is not valid JSON; for another format, set the Content-Type header")
		}
	case strings.Contains(kind, "x-www-form-urlencoded"):
		b.escape = inQuery
	case strings.Contains(kind, "xml"), strings.Contains(kind, "html"):
		b.escape = inMarkup
	case strings.TrimSpace(kind) != "text/plain" && len(t) > 1 && t.Has(template.Param):
		return b, fmt.Errorf("body: values cannot be escaped for %s; use JSON, a form, XML or text/plain", kind)
	}
	return b, nil
}

// inJSON continues a string, or else stands as a value of its own type.
func inJSON(before string, value template.Value) (string, error) {
	inString := false
	for i := 0; i < len(before); i++ {
		switch before[i] {
		case '\\':
			i++
		case '"':
			inString = !inString
		}
	}
	if !inString {
		return value.JSON(), nil
	}
	quoted := template.Quote(value.Text)
	return quoted[1 : len(quoted)-1], nil
}

func inMarkup(_ string, value template.Value) (string, error) {
	return html.EscapeString(value.Text), nil
}
