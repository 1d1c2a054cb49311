package mcp

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// inherited is all of Ancient's environment that a server gets. The rest may
// hold secrets and tokens.
var inherited = []string{
	"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TMPDIR", "TZ", "USER",
	"APPDATA", "COMSPEC", "LOCALAPPDATA", "PATHEXT", "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERPROFILE",
}

// process is a connection to a server on its standard input and output. Unlike
// the SDK's, it takes a line that is not a message for part of the server's log.
type process struct {
	command *exec.Cmd
	lines   *bufio.Scanner
	log     tail
	stop    func() error

	writing sync.Mutex
	stdin   io.WriteCloser
}

func startProcess(settings Settings) (*process, error) {
	p := &process{command: exec.Command(settings.Command[0], settings.Command[1:]...)}
	p.command.Dir, p.command.Env = settings.Dir, []string{}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			p.command.Env = append(p.command.Env, name+"="+value)
		}
	}
	for name, value := range settings.Env {
		p.command.Env = append(p.command.Env, name+"="+value)
	}
	p.command.Stderr, p.command.WaitDelay = &p.log, time.Second
	isolate(p.command)
	stdout, err := p.command.StdoutPipe()
	if err == nil {
		p.stdin, err = p.command.StdinPipe()
	}
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		return nil, err
	}
	p.lines, p.stop = bufio.NewScanner(stdout), sync.OnceValue(p.terminate)
	p.lines.Buffer(make([]byte, 64<<10), maxMessage)
	return p, nil
}

func (p *process) Read(context.Context) (jsonrpc.Message, error) {
	for p.lines.Scan() {
		if message := decodeMessage(p.lines.Bytes()); message != nil {
			return message, nil
		}
		_, _ = p.log.Write([]byte(p.lines.Text() + "\n")) // a tail cannot fail
	}
	if errors.Is(p.lines.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("it sent a message of more than %d MiB", maxMessage>>20)
	}
	return nil, cmp.Or(p.lines.Err(), io.EOF)
}

func (p *process) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	p.writing.Lock()
	defer p.writing.Unlock()
	_, err = p.stdin.Write(append(line, '\n'))
	return err
}

func (p *process) SessionID() string { return "" }

func (p *process) Close() error { return p.stop() }

// terminate closes the server's input, then signals it, and at last kills it.
func (p *process) terminate() error {
	const grace = 2 * time.Second
	defer p.kill() // what it started may still be running
	defer time.AfterFunc(grace, func() { _ = p.command.Process.Signal(syscall.SIGTERM) }).Stop()
	defer time.AfterFunc(2*grace, p.kill).Stop()
	_ = p.stdin.Close() // Wait says how it ended
	return p.command.Wait()
}

func (p *process) kill() { killAll(p.command.Process) }

// tail keeps the last lines that a process wrote, to explain why it stopped.
type tail struct {
	mu   sync.Mutex
	text string
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 700
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text += string(p)
	// Only whole lines are dropped, since part of a secret would escape redaction.
	for len(t.text) > keep {
		_, rest, whole := strings.Cut(t.text, "\n")
		if !whole && len(t.text) < 64*keep {
			break
		}
		t.text = rest
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(t.text)
}
