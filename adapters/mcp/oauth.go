package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// ErrLoginNeeded marks a server that wants an OAuth sign-in, which only a person can give.
var ErrLoginNeeded = errors.New("it needs a sign-in")

// Vault keeps one server's OAuth tokens. Load returns nil if there are none.
type Vault interface {
	Load() []byte
	Save(grant []byte) error
}

// grant is what a sign-in leaves in the vault.
type grant struct {
	// Server is the address that the tokens are for. No other is sent them.
	Server string        `json:"server"`
	Client oauth2.Config `json:"client"`
	Token  *oauth2.Token `json:"token"`
}

func (g grant) save(vault Vault) error {
	encoded, err := json.Marshal(g)
	if err != nil {
		return err
	}
	return vault.Save(encoded)
}

// login supplies a server's access token, and renews it.
type login struct {
	name, server string
	vault        Vault
	// redact has a value removed from whatever is shown or kept.
	redact func(name, value string)

	mu    sync.Mutex
	grant grant
}

func (l *login) needed() error {
	return fmt.Errorf("%w: run `ancient mcp login %s`, or give it a key in headers", ErrLoginNeeded, l.name)
}

// reload reads the vault, and reports whether it holds another token than before.
func (l *login) reload() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	var stored grant
	if l.vault == nil || json.Unmarshal(l.vault.Load(), &stored) != nil || stored.Server != l.server || stored.Token == nil {
		l.grant = grant{}
		return false
	}
	changed := l.grant.Token == nil || l.grant.Token.AccessToken != stored.Token.AccessToken
	if l.grant = stored; changed {
		l.remember(stored.Token)
	}
	return changed
}

func (l *login) remember(token *oauth2.Token) {
	l.redact(l.name+"-access-token", token.AccessToken)
	if token.RefreshToken != "" {
		l.redact(l.name+"-refresh-token", token.RefreshToken)
	}
}

// accessToken returns "" before a sign-in. It renews a token that has expired
// or that the server has rejected.
func (l *login) accessToken(ctx context.Context, rejected string) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	token := l.grant.Token
	switch {
	case token == nil:
		return "", nil
	case token.Valid() && token.AccessToken != rejected:
		return token.AccessToken, nil
	case token.RefreshToken == "":
		return "", l.needed()
	}
	// A refresh token may work only once, so a cancelled call must not cut this short.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	token, err := l.grant.Client.TokenSource(ctx, &oauth2.Token{RefreshToken: token.RefreshToken}).Token()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if refusal.Response.StatusCode < http.StatusInternalServerError {
			return "", l.needed()
		}
		err = errors.New(refusal.Response.Status) // the body may repeat the token
	}
	if err != nil {
		return "", fmt.Errorf("its sign-in could not be renewed: %w", err)
	}
	l.grant.Token = token
	l.remember(token)
	return token.AccessToken, l.grant.save(l.vault)
}

// SignIn describes one OAuth sign-in.
type SignIn struct {
	// RedirectURL is where the browser is sent afterwards.
	RedirectURL string
	// ClientID and ClientSecret are for a server that does not let clients register themselves.
	ClientID, ClientSecret string
	// Visit has a person open the address, and returns the query that RedirectURL was given.
	Visit func(ctx context.Context, address string) (url.Values, error)
}

// Run signs in to the server at address, and keeps the tokens in the vault.
func (in SignIn) Run(ctx context.Context, address string, vault Vault) error {
	request, response, err := challenge(ctx, address)
	if err != nil {
		return err
	}
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: in.RedirectURL, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Ancient", RedirectURIs: []string{in.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}},
		AuthorizationCodeFetcher: in.fetchCode,
		NewTokenSource: func(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			return oauth2.StaticTokenSource(token), grant{withoutQuery(address), *client, token}.save(vault)
		},
	}
	if in.ClientID != "" {
		config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: in.ClientID}
		if in.ClientSecret != "" {
			config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: in.ClientSecret}
		}
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return errors.Join(err, response.Body.Close())
	}
	return handler.Authorize(ctx, request, response)
}

func (in SignIn) fetchCode(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	query, err := in.Visit(ctx, args.URL)
	if err != nil {
		return nil, err
	}
	if query.Get("code") == "" {
		return nil, fmt.Errorf("the sign-in was refused: %s %s", query.Get("error"), query.Get("error_description"))
	}
	return &auth.AuthorizationResult{Code: query.Get("code"), State: query.Get("state"), Iss: query.Get("iss")}, nil
}

// challenge returns the server's answer to a request without a token, which says where to sign in.
func challenge(ctx context.Context, address string) (*http.Request, *http.Response, error) {
	client := &http.Client{Timeout: listTimeout}
	for _, method := range []string{http.MethodPost, http.MethodGet} { // an HTTP+SSE server takes only the second
		request, err := http.NewRequestWithContext(ctx, method, address, nil)
		if err != nil {
			return nil, nil, err
		}
		request.Header.Set("Accept", "application/json, text/event-stream")
		request.Header.Set("Content-Type", "application/json")
		response, err := client.Do(request)
		if err != nil {
			return nil, nil, errors.Unwrap(err) // without the address, whose query may hold a key
		}
		if response.StatusCode == http.StatusUnauthorized {
			return request, response, nil
		}
		_ = response.Body.Close() // its status says all
	}
	return nil, nil, errors.New("the server does not ask for a sign-in")
}
