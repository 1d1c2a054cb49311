package grant

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/plugin/worker"
)

// Limits on the asks of one call.
const (
	MaxAsks  = 50_000
	MaxStore = 64 << 10
	maxRead  = 256 << 20
	// maxRecorded is lower, since all that an action reads is kept as evidence.
	maxRecorded = 16 << 20
	maxRequest  = 16 << 10
)

// Session answers the asks of one call.
type Session struct {
	Home    home.Home
	Grant   *Grant
	Secrets *adapter.Secrets
	// Acting allows changes. It is set only for a step that Meepo dispatches.
	Acting bool
	// Revoked reports whether the grant has been withdrawn since the call began.
	Revoked func() bool
	// Values is the plugin's store, which the session changes in place.
	Values map[string][]byte

	// Stored is set once Values has changed.
	Stored bool
	// Effects is set once something outside may have changed.
	Effects bool

	asks, bytes int
	// checked holds the folders whose paths were checked for links in this call.
	checked map[string]bool
}

// Answer checks and performs one ask. No answer holds a secret.
func (s *Session) Answer(ctx context.Context, ask worker.Ask) worker.Answer {
	answer, err := s.perform(ctx, ask)
	most := maxRead
	if s.Acting {
		most = maxRecorded
	}
	if s.bytes += len(ask.Request) + len(answer.Headers) + len(answer.Data); s.bytes > most {
		err = fmt.Errorf("passed its limit of %d MiB read in one call", most>>20)
	}
	if err != nil {
		answer = worker.Answer{Fault: s.Secrets.Redact(err.Error())}
	}
	answer.At = time.Now().UnixNano()
	return answer
}

func (s *Session) perform(ctx context.Context, ask worker.Ask) (worker.Answer, error) {
	if s.asks++; s.asks > MaxAsks {
		return worker.Answer{}, fmt.Errorf("passed its limit of %d requests to the host in one call", MaxAsks)
	}
	if len(ask.Request) > maxRequest {
		return worker.Answer{}, fmt.Errorf("passed its limit of %d KiB for the head of a %s", maxRequest>>10, ask.Op)
	}
	if s.Revoked() {
		return worker.Answer{}, errors.New("lost its grant during the call")
	}
	switch ask.Op {
	case worker.OpConfig:
		return s.config(ask.Request), nil
	case worker.OpHTTP:
		return s.http(ctx, ask)
	case worker.OpFile:
		return s.file(ask)
	}
	return s.store(ask)
}

func denied(what, why string) error { return fmt.Errorf("was denied %.200s: %s", what, why) }

const onlyActing = "only an authorized action may do that, and this call only reads"

// config gives the address of a service, and nothing else.
func (s *Session) config(name string) worker.Answer {
	for _, service := range s.Grant.Access.Services {
		if service.Name == name {
			return worker.Answer{Data: []byte(s.Grant.Places[name])}
		}
	}
	return worker.Answer{}
}

func (s *Session) store(ask worker.Ask) (worker.Answer, error) {
	key := strings.ToValidUTF8(ask.Request, "\uFFFD")
	switch {
	case !s.Grant.Access.Store:
		return worker.Answer{}, denied(string(ask.Op), "it was granted no store")
	case ask.Op == worker.OpVarGet:
		return worker.Answer{Data: s.redact(s.Values[key])}, nil
	case !s.Acting:
		return worker.Answer{}, denied(string(ask.Op), onlyActing)
	}
	s.Stored = true
	if len(ask.Body) == 0 {
		delete(s.Values, key)
		return worker.Answer{}, nil
	}
	s.Values[key] = ask.Body
	size := 0
	for key, value := range s.Values {
		size += len(key) + len(value)
	}
	if size > MaxStore {
		return worker.Answer{}, fmt.Errorf("passed its store's limit of %d KiB", MaxStore>>10)
	}
	return worker.Answer{}, nil
}

// redact strips secrets, and leaves binary data whole if it holds none.
func (s *Session) redact(data []byte) []byte {
	text := string(data)
	if clean := s.Secrets.Redact(text); clean != strings.ToValidUTF8(text, "\uFFFD") {
		return []byte(clean)
	}
	return data
}
