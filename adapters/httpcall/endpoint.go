package httpcall

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/ancientos/ancient/adapters/internal/call"
	"github.com/ancientos/ancient/adapters/internal/template"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

var (
	methodPattern = regexp.MustCompile(`^[A-Z]+$`)
	headerPattern = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)
)

// endpoint is a request with places for values.
type endpoint struct {
	method  string
	address address
	headers []header
	body    body
	// rest are the parameters that have no place of their own.
	rest        []string
	secrets     *adapter.Secrets
	secretNames []string
}

type header struct {
	name, setting string
	value         template.Template
}

// message is an endpoint with its places filled.
type message struct {
	resource, query, body string
	header                http.Header
}

func (m message) url() string {
	if m.query == "" {
		return m.resource
	}
	return m.resource + "?" + m.query
}

func newEndpoint(s Settings, params []string, secrets *adapter.Secrets) (*endpoint, error) {
	e := &endpoint{method: cmp.Or(strings.ToUpper(strings.TrimSpace(s.Method)), http.MethodGet), secrets: secrets}
	if !methodPattern.MatchString(e.method) || e.method == http.MethodConnect {
		return nil, fmt.Errorf("method: %q is not a method such as GET or POST", s.Method)
	}
	var err error
	if e.address, err = parseAddress(s.URL, params); err != nil {
		return nil, err
	}
	contentType := ""
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		h, err := parseHeader(name, s.Headers[name], params)
		if err != nil {
			return nil, err
		}
		if h.name == "Content-Type" {
			contentType = h.setting
		}
		e.headers = append(e.headers, h)
	}
	if e.body, err = parseBody(s.Body, contentType, params); err != nil {
		return nil, err
	}
	e.secretNames = e.names(template.Secret)
	return e, nil
}

func parseHeader(name, setting string, params []string) (header, error) {
	h := header{name: http.CanonicalHeaderKey(name), setting: setting}
	var err error
	switch h.value, err = template.Parse("headers."+name, setting, params); {
	case err != nil:
	case !headerPattern.MatchString(name):
		err = fmt.Errorf("headers: %q is not the name of a header", name)
	case strings.ContainsFunc(setting, isControl):
		err = fmt.Errorf("headers.%s: it holds a line break or another control character", name)
	case (h.name == "Host" || h.name == "Content-Type") && h.value.Has(template.Param):
		err = fmt.Errorf("headers.%s: it decides how the request is read, so it cannot take a parameter", name)
	}
	return h, err
}

func isControl(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }

func inHeader(_ string, value template.Value) (string, error) {
	if strings.ContainsFunc(value.Text, isControl) {
		return "", value.Refuse("holds a line break or another control character, which a header cannot carry", "Remove it.")
	}
	return value.Text, nil
}

func (e *endpoint) names(kind template.Kind) []string {
	all := slices.Concat(e.address.path, e.address.query, e.body.Template)
	for _, h := range e.headers {
		all = append(all, h.value...)
	}
	return all.Names(kind)
}

// sendRest makes the request carry the parameters that no setting mentions.
func (e *endpoint) sendRest(params []string) {
	if len(e.body.Template) > 0 {
		return
	}
	placed := e.names(template.Param)
	e.rest = slices.DeleteFunc(slices.Sorted(slices.Values(params)), func(name string) bool { return slices.Contains(placed, name) })
}

func (e *endpoint) Ready() error { return call.HasSecrets(e.secrets, e.secretNames) }

func (e *endpoint) fill(in template.Input) (message, error) {
	path, query, err := e.address.fill(in)
	if err != nil {
		return message{}, err
	}
	m := message{resource: e.address.origin + path, query: query, header: http.Header{"User-Agent": {"Ancient"}}}
	if m.body, err = e.body.Fill(in, e.body.escape); err != nil {
		return message{}, err
	}
	if e.body.contentType != "" {
		m.header["Content-Type"] = []string{e.body.contentType}
	}
	for _, h := range e.headers {
		if h.value.Omitted(in.Values) {
			continue
		}
		value, err := h.value.Fill(in, inHeader)
		if err != nil {
			return message{}, err
		}
		m.header[h.name] = []string{value}
	}
	if len(e.rest) > 0 {
		e.addRest(&m, in.Values)
	}
	return m, nil
}

func (e *endpoint) addRest(m *message, values template.Values) {
	inURL := e.method == http.MethodGet || e.method == http.MethodHead
	asForm := inURL || strings.Contains(m.header.Get("Content-Type"), "x-www-form-urlencoded")
	var fields []string
	for _, name := range e.rest {
		switch value, err := values.Get(name); {
		case err != nil || value.Absent:
		case asForm:
			fields = append(fields, url.QueryEscape(name)+"="+url.QueryEscape(value.Text))
		default:
			fields = append(fields, template.Quote(name)+":"+value.JSON())
		}
	}
	switch {
	case inURL:
		m.query = strings.Trim(m.query+"&"+strings.Join(fields, "&"), "&")
	case asForm:
		m.body = strings.Join(fields, "&")
	default:
		m.body = "{" + strings.Join(fields, ",") + "}"
		m.header.Set("Content-Type", cmp.Or(m.header.Get("Content-Type"), jsonType))
	}
}

func (e *endpoint) Describe(values template.Values) (adapter.Step, error) {
	m, err := e.fill(template.Input{Values: values, ForReview: true})
	if err != nil {
		return adapter.Step{}, err
	}
	line := e.method + " " + m.url()
	step := adapter.Step{
		Summary: "Send " + card.Clip(line, 200),
		Facts:   []adapter.Fact{{Subject: "request", Value: line}},
		Targets: []string{m.resource},
	}
	if m.body != "" {
		step.Facts = append(step.Facts, adapter.Fact{Subject: "request body", Value: m.body})
	}
	return step, nil
}
