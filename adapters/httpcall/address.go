package httpcall

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/ancientos/ancient/adapters/internal/call"
	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

var (
	originPattern = regexp.MustCompile(`^(?i:https?)://[^/?#]+`)
	// notInURL matches what a setting may hold but a request line may not. One
	// such character would make net/url encode the path anew, undoing %2F.
	notInURL = regexp.MustCompile(`[^A-Za-z0-9._~!$&'()*+,;=:@/?%\[\]-]`)
)

// address is a URL whose origin is fixed.
type address struct {
	origin string
	server *url.URL
	path   template.Template
	query  template.Template
	// shownQuery is query for a review.
	shownQuery template.Template
}

func parseAddress(setting string, params []string) (address, error) {
	setting = strings.TrimSpace(setting)
	a := address{origin: originPattern.FindString(setting)}
	switch {
	case a.origin == "":
		return a, errors.New(`url: give a whole address, such as "http://127.0.0.1:8123/lamps/{name}"`)
	case strings.Contains(a.origin, "@"):
		return a, errors.New("url: it cannot hold a user name or password; send an Authorization header with a {secret.NAME}")
	case strings.Contains(a.origin, "{"):
		return a, errors.New("url: the host and port cannot hold a placeholder; declare a capability for each server")
	case strings.Contains(setting, "#"):
		return a, errors.New("url: nothing after a # is ever sent; write %23 for the character itself")
	}
	path, query, _ := strings.Cut(setting[len(a.origin):], "?")
	var err error
	if a.path, err = parseEncoded(path, params); err != nil {
		return a, err
	}
	if a.query, err = parseEncoded(query, params); err != nil {
		return a, err
	}
	_, shown, _ := strings.Cut(maskQuery(setting), "?")
	if a.shownQuery, err = parseEncoded(shown, params); err != nil {
		return a, err
	}
	// A sample that is no hex digit also finds a % that a value would complete.
	if a.server, err = url.Parse(a.origin + a.path.Sample("x")); err == nil {
		_, err = url.QueryUnescape(a.query.Sample("x"))
	}
	if err != nil {
		return a, fmt.Errorf("url: %w", err)
	}
	if a.server.Hostname() == "" {
		return a, errors.New("url: it names no host")
	}
	return a, nil
}

func parseEncoded(text string, params []string) (template.Template, error) {
	t, err := template.Parse("url", text, params)
	for i, part := range t {
		if part.Kind == template.Literal {
			t[i].Text = notInURL.ReplaceAllStringFunc(part.Text, url.PathEscape)
		}
	}
	return t, err
}

func (a address) fill(in template.Input) (path, query string, err error) {
	if path, err = a.path.Fill(in, inPath); err != nil {
		return "", "", err
	}
	if a.path.Has(template.Param) && hasDotSegment(path) {
		return "", "", adapter.Lacks(card.NeedsParameter, `the values would put "." or ".." in the address's path`).
			Remedy("Give a name in their place.")
	}
	if in.ForReview {
		query, err = a.shownQuery.Fill(in, inQuery)
	} else {
		query, err = a.query.Fill(in, inQuery)
	}
	return path, query, err
}

func inPath(_ string, value template.Value) (string, error) {
	switch {
	case value.Text == "":
		return "", value.Refuse("is empty, which would address something else", "Give it a value.")
	case hasDotSegment(value.Text): // many servers decode %2F before they resolve dots
		return "", value.Refuse(`has "." or ".." as a step of a path, which would address something else`, "Give a name in its place.")
	}
	return url.PathEscape(value.Text), nil
}

func hasDotSegment(path string) bool {
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		if segment == "." || segment == ".." {
			return true
		}
	}
	return false
}

func inQuery(_ string, value template.Value) (string, error) { return url.QueryEscape(value.Text), nil }

// maskQuery hides a credential that was typed into a URL's query.
func maskQuery(address string) string {
	base, query, found := strings.Cut(address, "?")
	if !found {
		return address
	}
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		if name, value, found := strings.Cut(pair, "="); found {
			pairs[i] = name + "=" + call.Masked(name, value)
		}
	}
	return base + "?" + strings.Join(pairs, "&")
}
