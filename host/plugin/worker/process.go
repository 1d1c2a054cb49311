package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// Host answers the asks of one call. It must return soon after ctx ends.
type Host func(ctx context.Context, ask Ask) Answer

// process is the host's side of one worker. One goroutine uses it at a time.
type process struct {
	command *exec.Cmd
	in      *gob.Decoder
	out     *gob.Encoder
	exited  chan struct{}
	killed  bool
	// prepared is the origin of the instance that waits for a Fresh call.
	prepared *Origin
}

var errTimeLimit = errors.New("time limit")

func startProcess() (*process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{command: exec.Command(program, argument), exited: make(chan struct{})}
	p.command.Env = []string{}
	p.command.SysProcAttr = attributes()
	stdin, err := p.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.in, p.out = gob.NewDecoder(stdout), gob.NewEncoder(stdin)
	started := make(chan error)
	go func() {
		// Linux kills the worker when the thread that started it ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		err := p.command.Start()
		started <- err
		if err == nil {
			_ = p.command.Wait() // ProcessState says how it ended
		}
	}()
	return p, <-started
}

func (p *process) alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return !p.killed
	}
}

// kill ends the worker and waits until it has gone.
func (p *process) kill() {
	_ = p.command.Process.Kill() // fails only if it has gone already
	<-p.exited
}

// exchange sends r and answers asks until the result comes. When ctx ends or
// the limit passes, it kills the worker.
func (p *process) exchange(ctx context.Context, r request, limit time.Duration, host Host) Result {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errTimeLimit)
	defer cancel()
	cancelKill := context.AfterFunc(ctx, p.kill)
	result, err := p.answerAsks(ctx, r, host)
	if !cancelKill() || err != nil || result.MustExit {
		p.killed = true
		p.kill()
	}
	switch cause := context.Cause(ctx); {
	case err == nil:
		return result
	case errors.Is(cause, errTimeLimit):
		return Result{Stopped: true, Crash: fmt.Sprintf("passed its time limit of %v", limit)}
	case cause != nil:
		return Result{Stopped: true, Crash: fmt.Sprintf("was stopped: %v", cause)}
	}
	return Result{Stopped: true, Crash: fmt.Sprintf("lost its worker process (%v)", p.command.ProcessState)}
}

func (p *process) answerAsks(ctx context.Context, r request, host Host) (Result, error) {
	for {
		var reply response
		if err := p.out.Encode(&r); err != nil {
			return Result{}, err
		}
		if err := p.in.Decode(&reply); err != nil || reply.Ask == nil {
			return reply.Result, err
		}
		answer := host(ctx, *reply.Ask)
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		r = request{Answer: &answer}
	}
}

// prepare starts the instance for the next Fresh call.
func (p *process) prepare(ctx context.Context, origin *Origin) Result {
	p.prepared = nil
	result := p.exchange(ctx, request{Prepare: origin}, StartTime, nil)
	if result.Crash == "" {
		p.prepared = origin
	} else {
		result.Crash += " while starting"
	}
	return result
}

func (p *process) call(ctx context.Context, call Call, host Host) Result {
	if !call.Fresh {
		return p.exchange(ctx, request{Call: &call}, call.Limit, host)
	}
	if origin := call.Origin; origin != nil || p.prepared == nil {
		if origin == nil {
			origin = newOrigin()
		}
		if result := p.prepare(ctx, origin); result.Crash != "" {
			result.Origin = origin
			return result
		}
	}
	result := p.exchange(ctx, request{Call: &call}, call.Limit, host)
	result.Origin, p.prepared = p.prepared, nil
	return result
}
