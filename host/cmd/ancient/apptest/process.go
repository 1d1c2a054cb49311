package apptest

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/home"
)

// sharedDir is a folder that all the tests of this checkout share, so that the
// core is compiled and the binary linked once rather than for each of them.
func sharedDir(t testing.TB, name string) string {
	t.Helper()
	base, err := os.UserCacheDir()
	if err != nil {
		base = os.TempDir()
	}
	dir := filepath.Join(base, "ancient-tests", action.Hash([]byte(Checkout()))[:12], name)
	must(t, os.MkdirAll(dir, 0o700))
	return dir
}

// Checkout returns the root of the repository.
func Checkout() string { return checkout }

// checkout is found at start, before a test can change the working folder.
var checkout = func() string {
	module, _ := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(string(module))
}()

var built struct {
	sync.Once
	path string
	err  error
}

// Binary builds the program, unless that is up to date, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	built.Do(func() {
		built.path = filepath.Join(sharedDir(t, "bin"), "ancient")
		lock := flock.New(built.path + ".lock")
		if built.err = lock.Lock(); built.err != nil {
			return
		}
		defer func() { _ = lock.Unlock() }()
		build := exec.Command("go", "build", "-o", built.path, "./host/cmd/ancient")
		build.Dir = Checkout()
		if output, err := build.CombinedOutput(); err != nil {
			built.err = errors.New(string(output))
		}
	})
	must(t, built.err)
	return built.path
}

// Process is the real binary serving a home, until the test ends.
type Process struct {
	Home       home.Home
	URL, Token string
	// Env is added to the environment of the server and of commands.
	Env []string

	t      testing.TB
	server *exec.Cmd
	exited chan struct{}
	listen string
	log    string
}

// Serve runs `ancient serve` with the given ancient.toml.
func Serve(t testing.TB, config string) *Process {
	t.Helper()
	p := NewProcess(t, NewHome(t, config))
	p.Start()
	return p
}

// NewProcess readies a process for a home, without starting it.
func NewProcess(t testing.TB, h home.Home) *Process {
	t.Helper()
	must(t, os.RemoveAll(h.Cache()))
	must(t, os.Symlink(sharedDir(t, "cache"), h.Cache()))
	p := &Process{t: t, Home: h, listen: "127.0.0.1:0", log: filepath.Join(t.TempDir(), "serve.log")}
	t.Cleanup(func() {
		if p.Kill(); t.Failed() {
			t.Log("the server's output:\n" + p.Log())
		}
	})
	return p
}

// Command returns an ancient command for the home.
func (p *Process) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Binary(p.t), args...)
	cmd.Env = append(append(os.Environ(), "ANCIENT_HOME="+p.Home.Dir, "ANCIENT_TOKEN="), p.Env...)
	return cmd
}

// Start starts the server, at the same address as before, and waits until it is ready.
func (p *Process) Start() {
	p.t.Helper()
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	must(p.t, err)
	must(p.t, p.Home.Withdraw())
	server, exited := p.Command("serve", "--listen", p.listen), make(chan struct{})
	server.Stdout, server.Stderr = log, log
	must(p.t, errors.Join(server.Start(), log.Close()))
	p.server, p.exited = server, exited
	go func() {
		_ = server.Wait() // tests kill it
		close(exited)
	}()
	Eventually(p.t, "the server to start", func() bool {
		select {
		case <-exited:
			p.t.Fatal("the server exited")
		default:
		}
		contact, err := p.Home.Server()
		p.URL = contact.URL
		return err == nil
	})
	p.listen, p.Token = address(p.URL), operatorToken(p.t, p.Home)
}

// PID is the running server's.
func (p *Process) PID() int { return p.server.Process.Pid }

// Kill ends the server with no chance to clean up.
func (p *Process) Kill() { p.signal(os.Kill) }

// Stop shuts the server down gracefully.
func (p *Process) Stop() { p.signal(syscall.SIGTERM) }

func (p *Process) signal(signal os.Signal) {
	if p.server != nil {
		_ = p.server.Process.Signal(signal) // it may have exited
		<-p.exited
		p.server = nil
	}
}

// Log returns all that the server has printed.
func (p *Process) Log() string {
	output, _ := os.ReadFile(p.log) // there is none before the first start
	return string(output)
}

// Run runs a command on the home.
func (p *Process) Run(args ...string) (stdout, stderr string, code int) {
	p.t.Helper()
	var out, problems bytes.Buffer
	cmd := p.Command(args...)
	cmd.Stdout, cmd.Stderr = &out, &problems
	if err := cmd.Run(); cmd.ProcessState == nil {
		p.t.Fatal(err)
	}
	return out.String(), problems.String(), cmd.ProcessState.ExitCode()
}

func address(url string) string {
	_, hostPort, _ := strings.Cut(url, "://")
	return hostPort
}

func operatorToken(t testing.TB, h home.Home) string {
	t.Helper()
	token, err := os.ReadFile(h.OperatorToken())
	must(t, err)
	return strings.TrimSpace(string(token))
}
