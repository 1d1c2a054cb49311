package httpcall

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ancientos/ancient/adapters/internal/call"
	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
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

// fill leaves out a pair of the query, or the last step of the path, whose
// optional parameter was not given.
func (a address) fill(in template.Input) (path, query string, err error) {
	steps := a.path
	if n := len(steps); n > 1 && steps[n-1:].Omitted(in.Values) && steps[n-2].Kind == template.Literal {
		steps = slices.Clone(steps[:n-1])
		steps[n-2].Text = strings.TrimSuffix(steps[n-2].Text, "/")
	}
	if path, err = steps.Fill(in, inPath); err != nil {
		return "", "", err
	}
	setting := a.query
	if in.ForReview {
		setting = a.shownQuery
	}
	var pairs []string
	for _, pair := range setting.Split("&") {
		if pair.Omitted(in.Values) {
			continue
		}
		text, err := pair.Fill(in, inQuery)
		if err != nil {
			return "", "", err
		}
		pairs = append(pairs, text)
	}
	return path, strings.Join(pairs, "&"), nil
}

func inPath(_ string, value template.Value) (string, error) {
	switch {
	case value.Text == "":
		return "", value.Refuse("is empty, which would address something else", "Give it a value.")
	case adapter.DotSegments(value.Text) > 0: // many servers decode %2F before they resolve dots
		return "", value.Refuse(`has "." or ".." as a step of a path, which would address something else`, "Give a name in its place.")
	}
	return url.PathEscape(value.Text), nil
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
