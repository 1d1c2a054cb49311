package app

import (
	"cmp"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/cmd/ancient/internal/control"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/wasm/oracle"
)

// Server is the process's hold on a home and an address. The App behind it can
// be closed and opened again, for work that needs the store to itself.
type Server struct {
	// URL reaches the server from this machine.
	URL string

	options Options
	about   oracle.Host
	secret  string
	unlock  func() error
	http    *http.Server
	failed  chan error

	maintaining sync.Mutex
	app         atomic.Pointer[App]
}

// Version is the release, or else the commit, that this program was built from.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "development"
}

// Serve creates what the home is missing and starts the host. It is ready on return.
func Serve(options Options) (_ *Server, err error) {
	s := &Server{options: options, secret: access.NewSecret(), failed: make(chan error, 2)}
	if s.unlock, err = prepare(options.Home); err != nil {
		return nil, err
	}
	var listener net.Listener
	defer func() {
		if err != nil && listener != nil {
			err = errors.Join(err, listener.Close())
		}
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	if _, err := os.Stat(options.Home.Config()); err != nil {
		return nil, fmt.Errorf("%w. This home has been used, and would lose its gates and secrets: restore the file, or create an empty one and run `ancient reload`", err)
	}
	contact := home.Contact{Control: s.secret}
	err = s.open(func() (*Setup, oracle.Host, error) {
		setup, err := ReadSetup(options.Home)
		if err == nil {
			listener, contact.Certificate, err = s.listen(setup)
		}
		return setup, s.about, err
	})
	if err != nil {
		return nil, err
	}
	s.URL = localURL(s.about)
	contact.URL = s.URL
	if err := options.Home.Announce(contact); err != nil {
		return nil, err
	}
	s.http = &http.Server{
		Handler: s, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	go func() { s.failed <- s.http.Serve(listener) }()
	return s, nil
}

func (s *Server) listen(setup *Setup) (listener net.Listener, certificatePEM string, err error) {
	certificate, err := setup.Certificate()
	if err != nil {
		return nil, "", err
	}
	if listener, err = net.Listen("tcp", cmp.Or(s.options.Listen, setup.Server.Listen)); err != nil {
		return nil, "", fmt.Errorf("%w: choose another address with --listen HOST:PORT", err)
	}
	s.about = oracle.Host{
		Version: Version(), StartedAt: time.Now().Unix(), Listen: listener.Addr().String(),
		Loopback: listener.Addr().(*net.TCPAddr).IP.IsLoopback(), TLS: certificate != nil,
	}
	if certificate == nil {
		return listener, "", nil
	}
	certificatePEM = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}))
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*certificate}}), certificatePEM, nil
}

func (s *Server) open(load func() (*Setup, oracle.Host, error)) error {
	app, err := start(s.options, load)
	s.app.Store(app)
	return err
}

// App returns the running app, or nil during maintenance.
func (s *Server) App() *App { return s.app.Load() }

// Failed delivers the error that has stopped the server from serving.
func (s *Server) Failed() <-chan error { return s.failed }

// Maintain closes the app, does work that needs the store to itself, and opens
// the app again. Clients are disconnected, and resume.
func (s *Server) Maintain(work func() error) error {
	s.maintaining.Lock()
	defer s.maintaining.Unlock()
	app := s.app.Swap(nil)
	if app == nil {
		return errors.New("the server has stopped")
	}
	if err := app.Close(); err != nil {
		slog.Warn("the host did not close cleanly", "error", err)
	}
	workErr := work()
	if err := s.open(func() (*Setup, oracle.Host, error) { return app.setup, s.about, nil }); err != nil {
		s.failed <- err
		return errors.Join(workErr, err)
	}
	return workErr
}

// ServeHTTP hands administration to the holder of the home's secret, and all else to the app.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch app := s.App(); {
	case app == nil:
		http.Error(w, "Ancient is not ready", http.StatusServiceUnavailable)
	case !strings.HasPrefix(r.URL.Path, control.Prefix):
		app.sockets.ServeHTTP(w, r)
	case subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.secret)) == 1:
		app.operations(s.Maintain).ServeHTTP(w, r)
	default:
		http.Error(w, "administration needs the home", http.StatusForbidden)
	}
}

// Close shuts down gracefully and releases the home.
func (s *Server) Close() (err error) {
	s.maintaining.Lock()
	defer s.maintaining.Unlock()
	err = s.options.Home.Withdraw()
	if app := s.app.Swap(nil); app != nil {
		err = errors.Join(err, app.Close())
	}
	if s.http != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		if s.http.Shutdown(ctx) != nil {
			err = errors.Join(err, s.http.Close())
		}
	}
	return errors.Join(err, s.unlock())
}
