// Package stage runs a real kernel for tests that script its adapters. Its clock
// stands still, and its capabilities are in place before recovery begins.
package stage

import (
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/boot"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/evidence"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/host/zeus"
)

// Stage is a kernel on a temporary home, which ends with the test.
type Stage struct {
	Host *boot.Host
	Home home.Home
	// Token is the first operator's.
	Token string

	t       testing.TB
	options boot.Options
	config  rubick.Config
	micros  atomic.Int64
}

// New starts a kernel that takes only structured requests.
func New(t testing.TB, config rubick.Config) *Stage {
	return start(t, config, boot.Options{Offline: true})
}

// NewWithCore starts a kernel that also reads words.
func NewWithCore(t testing.TB, config rubick.Config) *Stage {
	return start(t, config, boot.Options{Cache: apptest.Cache(t)})
}

func start(t testing.TB, config rubick.Config, options boot.Options) *Stage {
	s := &Stage{t: t, Home: apptest.NewHome(t, ""), config: config, options: options}
	loaded := make(chan struct{})
	close(loaded)
	s.micros.Store(time.Now().UnixMicro())
	s.options.Home, s.options.Now, s.options.Loaded = s.Home, s.Now, loaded
	s.Start()
	t.Cleanup(s.Stop)
	return s
}

// Start starts a stopped kernel again. Host is then another.
func (s *Stage) Start() {
	s.t.Helper()
	host, err := boot.Open(s.options)
	s.must(err)
	s.Host = host
	host.Registry().Configure(s.config)
	s.must(host.Start())
	token, err := os.ReadFile(s.Home.OperatorToken())
	s.must(err)
	s.Token = string(token)
}

// Stop shuts the kernel down, if it runs. A store that the test has damaged may fail to close.
func (s *Stage) Stop() {
	if s.Host != nil {
		if err := s.Host.Close(); err != nil {
			s.t.Log("closing the kernel:", err)
		}
		s.Host = nil
	}
}

// Crash stops the kernel and leaves the home as a kill at this moment would have.
// Nothing may be writing. unblock must make the adapters' calls return.
func (s *Stage) Crash(unblock func()) {
	s.t.Helper()
	files := map[string][]byte{}
	for _, path := range []string{s.Home.Checkpoint(), s.Home.Database(), s.Home.Database() + "-wal"} {
		content, err := os.ReadFile(path)
		s.must(err)
		files[path] = content
	}
	unblock()
	s.Stop()
	for path, content := range files {
		s.must(os.WriteFile(path, content, 0o600))
	}
}

// Configure replaces the capabilities, as a reload does.
func (s *Stage) Configure(config rubick.Config) {
	if s.config = config; s.Host != nil {
		s.Host.Registry().Configure(config)
	}
}

// Now is the kernel's clock.
func (s *Stage) Now() time.Time { return time.UnixMicro(s.micros.Load()) }

// Advance moves the clock, either way. No timer fires for it.
func (s *Stage) Advance(by time.Duration) { s.micros.Add(by.Microseconds()) }

// Operator connects the first operator to the main channel.
func (s *Stage) Operator() *apptest.User {
	return apptest.Connect(s.t, s.Host.Kernel, s.Token, "")
}

// Issue makes a token and returns its secret.
func (s *Stage) Issue(request access.Request) string {
	s.t.Helper()
	token, err := s.Host.IssueToken(request)
	s.must(err)
	return token
}

// Join connects a new token to the main channel.
func (s *Stage) Join(request access.Request) *apptest.User {
	return apptest.Connect(s.t, s.Host.Kernel, s.Issue(request), "")
}

// Parts opens the ledger and the tokens a second time, for a test that builds an
// authority of its own. The kernel must make no more changes.
func (s *Stage) Parts() (*ledger.Ledger, *access.Tokens) {
	s.t.Helper()
	log, db := s.Host.Evidence()
	actions, err := ledger.Open(db, log, s.Now)
	s.must(err)
	actions.OnChange, actions.OnProgress = func(*action.Action) {}, func(*action.Action, action.Progress) {}
	tokens, err := access.Open(s.Host.Settings(), s.Now)
	s.must(err)
	return actions, tokens
}

// Break makes the kernel believe that its evidence has been tampered with.
func (s *Stage) Break() {
	log, _ := s.Host.Evidence()
	log.NoteBreak(zeus.Breakf("a test broke it"))
}

func (s *Stage) must(err error) {
	s.t.Helper()
	Must(s.t, err)
}

// WantIntact fails the test unless a home's evidence verifies.
func WantIntact(t testing.TB, h home.Home) {
	t.Helper()
	report, err := evidence.Verify(t.Context(), h, "")
	if Must(t, err); !report.Intact {
		t.Fatalf("the evidence is not intact: %s", report.Problem)
	}
}
