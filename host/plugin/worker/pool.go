package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// maxWorkers is how many calls of one module run at once.
	maxWorkers = 4
	// busyWait is how long a call waits for a busy worker before it starts
	// another, which takes about as long.
	busyWait = 50 * time.Millisecond
	// idleTime is how long workers outlast the last call.
	idleTime = 10 * time.Minute
)

// Pool runs the calls of one module, starting workers as they are needed. It is
// safe for concurrent use.
type Pool struct {
	module   func() ([]byte, error)
	cacheDir string
	idle     chan *process
	// slots holds one token for each worker.
	slots     chan struct{}
	preparing sync.WaitGroup

	mu      sync.Mutex
	retired bool
	reaper  *time.Timer
}

// NewPool starts nothing. Each new worker gets its bytes from module, and keeps
// compiled code in cacheDir unless that is empty.
func NewPool(module func() ([]byte, error), cacheDir string) *Pool {
	return &Pool{
		module: module, cacheDir: cacheDir,
		idle: make(chan *process, maxWorkers), slots: make(chan struct{}, maxWorkers),
	}
}

// Call runs one call. An error means that the plugin was never called.
func (p *Pool) Call(ctx context.Context, call Call, host Host) (Result, error) {
	worker, err := p.acquire(ctx)
	if err != nil {
		return Result{}, err
	}
	result := worker.call(ctx, call, host)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !call.Fresh || result.Crash != "" || p.retired {
		p.release(worker)
		return result, nil
	}
	// The next Fresh call finds its instance ready.
	p.preparing.Go(func() {
		worker.prepare(context.Background(), newOrigin())
		p.mu.Lock()
		defer p.mu.Unlock()
		p.release(worker)
	})
	return result, nil
}

// Retire ends each worker as soon as it is idle. Calls in flight finish, and a
// later call gets a worker of its own.
func (p *Pool) Retire() {
	p.mu.Lock()
	p.retired = true
	if p.reaper != nil {
		p.reaper.Stop()
	}
	p.mu.Unlock()
	p.endIdle()
	p.preparing.Wait()
}

func (p *Pool) acquire(ctx context.Context) (*process, error) {
	for ctx.Err() == nil {
		worker := p.next(ctx)
		switch {
		case worker == nil:
			continue
		case worker == unstarted:
			return p.start(ctx)
		case worker.alive():
			return worker, nil
		}
		<-p.slots
	}
	return nil, fmt.Errorf("was not called: %w", context.Cause(ctx))
}

// unstarted stands for a slot that has been taken for a new worker.
var unstarted = new(process)

// next waits for an idle worker or a free slot, and returns nil if ctx ends first.
func (p *Pool) next(ctx context.Context) *process {
	select {
	case worker := <-p.idle:
		return worker
	default:
	}
	var slots chan struct{}
	if len(p.slots) == 0 {
		slots = p.slots
	}
	waitOver := time.After(busyWait)
	for {
		select {
		case worker := <-p.idle:
			return worker
		case slots <- struct{}{}:
			return unstarted
		case <-waitOver:
			slots = p.slots
		case <-ctx.Done():
			return nil
		}
	}
}

func (p *Pool) start(ctx context.Context) (worker *process, err error) {
	defer func() {
		if err != nil {
			<-p.slots
		}
	}()
	module, err := p.module()
	if err == nil {
		module, err = Bound(module)
	}
	if err == nil {
		worker, err = startProcess()
	}
	if err != nil {
		return nil, fmt.Errorf("could not be started: %w", err)
	}
	result := worker.exchange(ctx, request{Load: &load{Module: module, CacheDir: p.cacheDir}}, compileTime, nil)
	if result.Crash != "" {
		worker.kill()
		return nil, errors.New(result.Crash)
	}
	return worker, nil
}

// release needs p.mu.
func (p *Pool) release(worker *process) {
	if p.retired || !worker.alive() {
		p.end(worker)
		return
	}
	p.idle <- worker
	if p.reaper == nil {
		p.reaper = time.AfterFunc(idleTime, p.endIdle)
	} else {
		p.reaper.Reset(idleTime)
	}
}

func (p *Pool) endIdle() {
	for {
		select {
		case worker := <-p.idle:
			p.end(worker)
		default:
			return
		}
	}
}

func (p *Pool) end(worker *process) {
	worker.kill()
	<-p.slots
}
