// Package control carries administration from a command to whoever has the
// home: the running server or, when there is none, this process. Its authority
// is a secret that only the home holds, so no token can administer.
package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/ancientos/ancient/host/home"
)

// Prefix is where the operations are served.
const Prefix = "/control/"

const maxRequest = 1 << 20

// Offline, which the program sets, locks and opens a home that has no server,
// and returns its operations.
var Offline func(home.Home) (operations http.Handler, release func() error, err error)

// Op is a named operation.
type Op[Request, Response any] string

// Handle serves the operation with do.
func (op Op[Request, Response]) Handle(mux *http.ServeMux, do func(context.Context, Request) (Response, error)) {
	mux.HandleFunc("POST "+Prefix+string(op), func(w http.ResponseWriter, r *http.Request) {
		var request Request
		var response Response
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&request)
		if err == nil {
			response, err = do(r.Context(), request)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		_ = json.NewEncoder(w).Encode(response) // a caller that has gone needs no answer
	})
}

// Call performs the operation on a home.
func (op Op[Request, Response]) Call(ctx context.Context, h home.Home, request Request) (response Response, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return response, err
	}
	reply, err := send(ctx, h, Prefix+string(op), body)
	for retries := 5; errors.Is(err, home.ErrLocked) && retries > 0; retries-- { // a server may be starting
		reply, err = send(ctx, h, Prefix+string(op), body)
	}
	if err != nil {
		return response, err
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		message, _ := io.ReadAll(reply.Body)
		return response, errors.New(strings.TrimSpace(string(message)))
	}
	return response, json.NewDecoder(reply.Body).Decode(&response)
}

func send(ctx context.Context, h home.Home, path string, body []byte) (*http.Response, error) {
	contact, absent := h.Server()
	if absent != nil && !errors.Is(absent, home.ErrNotRunning) {
		return nil, absent
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, contact.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if absent == nil {
		request.Header.Set("Authorization", "Bearer "+contact.Control)
		request.Close = true
		return contact.Client().Do(request)
	}
	operations, release, err := Offline(h)
	if err != nil {
		return nil, err
	}
	recorder := httptest.NewRecorder()
	operations.ServeHTTP(recorder, request)
	return recorder.Result(), release()
}
