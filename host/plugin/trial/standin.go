package trial

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/ancientos/ancient/host/adapter"
)

// Reply is what a stand-in service answers to a request such as "GET /status".
// Several for one request are given in turn, and the last is repeated.
type Reply struct {
	Request string `toml:"request"`
	Status  int    `toml:"status"`
	Body    string `toml:"body"`
}

// standIn plays the plugin's services during one case, and keeps the transcript.
type standIn struct {
	mu      sync.Mutex
	set     adapter.Set
	replies []Reply
	lines   []string
}

func (s *standIn) publish(set adapter.Set) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.set = set
}

func (s *standIn) begin(replies []Reply) adapter.Set {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies, s.lines = slices.Clone(replies), nil
	return s.set
}

func (s *standIn) note(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if line := strings.TrimSpace(fmt.Sprintf(format, args...)); line != "" {
		s.lines = append(s.lines, line)
	}
}

func (s *standIn) transcript() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.lines, "\n")
}

// Write takes the plugin's log.
func (s *standIn) Write(line []byte) (int, error) {
	s.note("%s", line)
	return len(line), nil
}

// ServeHTTP stands in for every service, each under a first segment of its own.
func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, target, _ := strings.Cut(r.URL.RequestURI()[1:], "/")
	path, _, _ := strings.Cut(target, "?")
	body, _ := io.ReadAll(r.Body) // what arrived is what is shown
	s.note("request: %s /%s %s", r.Method, target, body)

	s.mu.Lock()
	defer s.mu.Unlock()
	answers := func(reply Reply) bool {
		return reply.Request == r.Method+" /"+target || reply.Request == r.Method+" /"+path
	}
	reply := Reply{Status: http.StatusNotImplemented, Body: "the case has no reply for this request"}
	if i := slices.IndexFunc(s.replies, answers); i >= 0 {
		if reply = s.replies[i]; slices.ContainsFunc(s.replies[i+1:], answers) {
			s.replies = slices.Delete(s.replies, i, i+1)
		}
	}
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	_, _ = io.WriteString(w, reply.Body)
}

// Memory is a plugin.Store that keeps nothing beyond its own life.
type Memory struct{ values sync.Map }

// Get returns the latest value of subject, or nil.
func (m *Memory) Get(subject string) []byte {
	value, _ := m.values.Load(subject)
	data, _ := value.([]byte)
	return data
}

// Put sets the value of subject.
func (m *Memory) Put(subject, _, _ string, value []byte) error {
	m.values.Store(subject, value)
	return nil
}

// Notify tells nobody.
func (m *Memory) Notify(string) error { return nil }
