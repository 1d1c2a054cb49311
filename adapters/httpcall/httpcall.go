// Package httpcall sends a configured HTTP request, at most once. Values are
// escaped for their place and never choose the host; secrets are added last.
package httpcall

import (
	"fmt"
	"net/http"
	"time"

	"github.com/ancientos/ancient/adapters/internal/call"
	"github.com/ancientos/ancient/host/adapter"
)

const defaultTimeout = 30 * time.Second

// Settings describe one request. URL, Headers and Body may hold parameters and secrets.
type Settings struct {
	// Method is GET unless given.
	Method  string
	URL     string
	Headers map[string]string
	// Body is JSON unless a Content-Type header or its own form says otherwise.
	// Without one, a capability sends the parameters that have no other place
	// as a JSON object, or in the query of a GET or HEAD.
	Body    string
	Timeout adapter.Duration
	// Expect is text that the reply's body must contain.
	Expect string
}

// New returns one capability, without its name, mode, schema and phrases, and
// its provider. check, if not nil, is the read-only request that observes the
// result. params are the names of the declared parameters.
func New(s Settings, check *Settings, params []string, secrets *adapter.Secrets) (adapter.Set, error) {
	e, action, err := compile(s, params, secrets)
	if err != nil {
		return adapter.Set{}, err
	}
	e.sendRest(params)
	var observer *call.Spec
	if check != nil {
		if observer, err = compileRead(*check, params, secrets); err != nil {
			return adapter.Set{}, fmt.Errorf("check.%w", err)
		}
	}
	return call.NewSet(call.Parts{Action: action, Check: observer}, adapter.Provider{
		Name:    e.address.server.Host,
		Adapter: "http",
		Detail:  e.address.origin,
		Probe:   call.Dial(e.address.server),
	}), nil
}

// Observe returns the read of an observation. params name its parameters, which have listed values.
func Observe(s Settings, secrets *adapter.Secrets, params ...string) (call.Read, error) {
	spec, err := compileRead(s, params, secrets)
	if err != nil {
		return nil, err
	}
	return spec.Read, nil
}

// compileRead allows POST, as many services take their queries that way.
func compileRead(s Settings, params []string, secrets *adapter.Secrets) (*call.Spec, error) {
	e, spec, err := compile(s, params, secrets)
	if err != nil {
		return nil, err
	}
	switch e.method {
	case http.MethodPut, http.MethodPatch, http.MethodDelete:
		return nil, fmt.Errorf("method: %s changes things, and this request may only read", e.method)
	}
	return spec, nil
}

func compile(s Settings, params []string, secrets *adapter.Secrets) (*endpoint, *call.Spec, error) {
	e, err := newEndpoint(s, params, secrets)
	if err != nil {
		return nil, nil, err
	}
	identity := []adapter.Fact{{Subject: "request", Value: e.method + " " + maskQuery(s.URL)}}
	for _, h := range e.headers {
		identity = append(identity, adapter.Fact{Subject: "header " + h.name, Value: call.Masked(h.name, h.setting)})
	}
	if s.Body != "" {
		identity = append(identity, adapter.Fact{Subject: "body", Value: s.Body})
	}
	spec, err := call.NewSpec(e, identity, s.Timeout.Or(defaultTimeout), s.Expect, params)
	return e, spec, err
}
