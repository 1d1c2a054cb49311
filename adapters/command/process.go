package command

import (
	"context"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/ancientos/ancient/adapters/internal/call"
)

// outputGrace is how long the output is awaited after the program has ended.
// A child that it left running may hold the pipe open for ever.
const outputGrace = time.Second

// process is a running program. Its output pipe is read for as long as anything
// writes to it, since closing it would kill a service that the program started.
type process struct {
	cmd      *exec.Cmd
	watchdog *watchdog
	drained  chan struct{}

	mu     sync.Mutex
	output *call.Output // nil once wait has taken it
}

func start(ctx context.Context, cmd *exec.Cmd) (*process, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = writer.Close() }()
	deadline, _ := ctx.Deadline()
	p := &process{cmd: cmd, watchdog: startWatchdog(reader, deadline), drained: make(chan struct{}), output: new(call.Output)}
	go func() {
		defer close(p.drained)
		_, _ = io.Copy(p, reader) // an error ends the output as its end does
		_ = reader.Close()
	}()
	cmd.Stdout, cmd.Stderr = writer, writer
	if err := cmd.Start(); err != nil {
		p.watchdog.release(false)
		return nil, err
	}
	p.watchdog.watch(cmd.Process.Pid)
	return p, nil
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.output == nil {
		return len(data), nil
	}
	return p.output.Write(data)
}

// wait returns the output and the error of exec.Cmd's Wait.
func (p *process) wait() (output *call.Output, err error) {
	err = p.cmd.Wait()
	select {
	case <-p.drained:
		p.watchdog.release(false)
	case <-time.After(outputGrace):
		p.watchdog.release(true)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	output, p.output = p.output, nil
	return output, err
}
