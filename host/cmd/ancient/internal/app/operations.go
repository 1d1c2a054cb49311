package app

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/boot"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/control"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/rubick"
)

// The operations on tokens. Revocation takes a name.
const (
	IssueToken  control.Op[access.Request, string]   = "token.new"
	ListTokens  control.Op[struct{}, []access.Token] = "token.list"
	RevokeToken control.Op[string, []string]         = "token.revoke"
	OfferPair   control.Op[PairRequest, Pairing]     = "pair"
)

// The operations on the configuration. ReloadConfig returns the safeguards that
// the file leaves out; CheckConfig fails if there are any, and changes nothing.
// AcceptChanges without names only lists the changes.
const (
	CheckConfig   control.Op[struct{}, struct{}]        = "config.check"
	ReloadConfig  control.Op[struct{}, []string]        = "config.reload"
	AcceptChanges control.Op[[]string, []rubick.Change] = "config.accept"
)

// PairRequest says whose device is paired, and what it is called. Both may be empty.
type PairRequest struct{ Principal, Name string }

// PairingLife is how long a sign-in or pairing code is good for.
const PairingLife = 10 * time.Minute

// Pairing is a single-use code and the console address to use it at.
type Pairing struct {
	Code, URL string
	// LocalOnly says that other devices cannot reach that address.
	LocalOnly bool
}

// Link signs a browser in. The code is in the fragment, which reaches no server's log.
func (p Pairing) Link() string { return p.URL + "/#pair=" + p.Code }

// operations are those of package control. maintain runs work with the store closed.
func (a *App) operations(maintain func(work func() error) error) http.Handler {
	mux := http.NewServeMux()
	IssueToken.Handle(mux, func(_ context.Context, request access.Request) (string, error) {
		return a.Host.IssueToken(request)
	})
	ListTokens.Handle(mux, func(context.Context, struct{}) ([]access.Token, error) { return a.Host.Tokens(), nil })
	RevokeToken.Handle(mux, func(_ context.Context, name string) ([]string, error) { return a.Host.RevokeToken(name) })
	OfferPair.Handle(mux, func(_ context.Context, request PairRequest) (Pairing, error) { return a.pair(request) })
	CheckConfig.Handle(mux, func(context.Context, struct{}) (struct{}, error) { return struct{}{}, a.checkSafeguards() })
	ReloadConfig.Handle(mux, func(context.Context, struct{}) ([]string, error) { return a.Reload() })
	AcceptChanges.Handle(mux, func(_ context.Context, names []string) ([]rubick.Change, error) {
		switch {
		case a.sockets == nil:
			return nil, errors.New("only a running server knows the plugins and tools: start it with `ancient serve`")
		case len(names) == 0:
			return a.Host.Registry().Snapshot().Changes, nil
		}
		return a.Host.Registry().Accept(names)
	})
	a.handlePlugins(mux)
	a.handleEvidence(mux)
	repairs{a.home, a, maintain}.handle(mux)
	return mux
}

// Pair offers a device a token of a principal's, by default the first operator's.
func (a *App) Pair(principal string) (Pairing, error) {
	return a.pair(PairRequest{Principal: principal})
}

func (a *App) pair(request PairRequest) (p Pairing, err error) {
	a.reloading.Lock()
	defer a.reloading.Unlock()
	if a.setup == nil {
		return p, errors.New("pairing needs the server: start it with `ancient serve`")
	}
	p.URL, p.LocalOnly = publicURL(a.setup, a.about), a.about.Loopback && a.setup.Server.PublicURL == ""
	p.Code, err = a.Host.OfferPairing(cmp.Or(request.Principal, access.FirstOperator), request.Name, PairingLife)
	return p, err
}

// Offline locks a home that has no server, only to administer it. Its store is
// not opened for a repair, which must work when it cannot be.
func Offline(h home.Home) (operations http.Handler, release func() error, err error) {
	unlock, err := prepare(h)
	if err != nil {
		return nil, nil, err
	}
	var closeErr error
	mux := http.NewServeMux()
	repairs{home: h, maintain: func(work func() error) error { return work() }}.handle(mux)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		a, err := openOffline(h)
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		a.operations(nil).ServeHTTP(w, r)
		closeErr = errors.Join(closeErr, a.Close())
	})
	return mux, func() error { return errors.Join(closeErr, unlock()) }, nil
}

func openOffline(h home.Home) (*App, error) {
	a, err := newApp(boot.Options{Home: h, Offline: true})
	if err != nil {
		return nil, err
	}
	if log, _ := a.Host.Evidence(); log.Broken() == nil {
		if err := a.Host.EnsureOperator(); err != nil {
			return nil, errors.Join(err, a.Close())
		}
	}
	return a, nil
}
