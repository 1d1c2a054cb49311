package evidence

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// maxLoaded is how many modules a replay keeps running at once.
const maxLoaded = 8

// Replay runs recorded routing and plugin calls again, on their recorded
// inputs. The modules get no files, network, clock or randomness but the record's.
type Replay struct {
	// Router returns a process that calls ServeRouter.
	Router func() *exec.Cmd
	// Limit bounds each call, with the compiling of its module.
	Limit time.Duration
}

// Replayed is the result of a replay.
type Replayed struct {
	// Routings and Calls count those that gave the recorded result.
	Routings int `json:"routings"`
	Calls    int `json:"plugin_calls"`
	// Pruned counts the records whose content is gone, and may have held more.
	Pruned int `json:"pruned"`
	// Differences also holds what could not be run again.
	Differences []Difference `json:"differences"`
}

// Difference is a record whose replay did not give the recorded result.
type Difference struct {
	Record  int64  `json:"record"`
	Action  string `json:"action"`
	Problem string `json:"problem"`
}

// Bundle replays an export.
func (r Replay) Bundle(ctx context.Context, b *Bundle) (Replayed, error) {
	return r.run(ctx, b.Each, b.Module)
}

// Home replays a scope of a home's log, if that is intact.
func (r Replay) Home(ctx context.Context, h home.Home, scope Scope) (replayed Replayed, err error) {
	if err := Require(h); err != nil {
		return replayed, err
	}
	err = readSigned(h, func(from store.Reader, checkpoint zeus.Checkpoint) error {
		audited, err := audit(ctx, from, checkpoint)
		if err != nil {
			return err
		}
		records, err := Select(from, scope, audited.N)
		if err != nil {
			return err
		}
		replayed, err = r.run(ctx,
			func(visit func(*zeus.Record) error) error { return Each(from, records, visit) },
			func(hash string) ([]byte, error) { return homeModule(h, hash) })
		return err
	})
	return replayed, err
}

// replaying is one run of a Replay.
type replaying struct {
	Replay
	Replayed
	module   func(hash string) ([]byte, error)
	policies map[string]card.Vocabulary
	routers  map[string]*router
	plugins  map[string]*plugin.Replayer
}

func (r Replay) run(ctx context.Context, each func(func(*zeus.Record) error) error, module func(string) ([]byte, error)) (Replayed, error) {
	run := &replaying{
		Replay: r, Replayed: Replayed{Differences: []Difference{}}, module: module,
		policies: map[string]card.Vocabulary{}, routers: map[string]*router{}, plugins: map[string]*plugin.Replayer{},
	}
	defer run.unload()
	err := each(func(record *zeus.Record) error {
		run.record(ctx, record)
		return ctx.Err()
	})
	return run.Replayed, err
}

func (r *replaying) unload() {
	for _, router := range r.routers {
		router.close()
	}
	for _, replayer := range r.plugins {
		replayer.Close()
	}
	clear(r.routers)
	clear(r.plugins)
}

func (r *replaying) record(ctx context.Context, record *zeus.Record) {
	if policy, ok := policyIn(record); ok {
		r.policies[policy.Hash] = policy.Vocabulary
	}
	if record.Payload == nil && len(record.Seal) > 0 {
		r.Pruned++
	}
	if len(r.routers)+len(r.plugins) > maxLoaded {
		r.unload()
	}
	try := func(same *int, replay func(context.Context) error) {
		ctx, cancel := context.WithTimeoutCause(ctx, r.Limit, fmt.Errorf("it passed the limit of %v", r.Limit))
		defer cancel()
		if err := replay(ctx); err != nil {
			r.Differences = append(r.Differences, Difference{record.Index, record.Subject, err.Error()})
		} else {
			*same++
		}
	}
	change := changeIn(record)
	if change.Routing != nil {
		try(&r.Routings, func(ctx context.Context) error { return r.routing(ctx, change.Routing) })
	}
	if change.Trace != nil {
		try(&r.Calls, func(ctx context.Context) error { return r.call(ctx, change.Trace) })
	}
}

func (r *replaying) routing(ctx context.Context, recorded *ledger.Routing) error {
	vocabulary, ok := r.policies[recorded.Policy]
	if !ok {
		return fmt.Errorf("the policy %.12s is not in the evidence", recorded.Policy)
	}
	if r.routers[recorded.Core] == nil {
		module, err := r.module(recorded.Core)
		if err != nil {
			return err
		}
		started, err := startRouter(r.Router(), module)
		if err != nil {
			return err
		}
		r.routers[recorded.Core] = started
	}
	route, err := r.routers[recorded.Core].read(ctx, vocabulary, recorded.Text, recorded.Context)
	if err != nil || bytes.Equal(route.AppendWire(nil), recorded.Route.AppendWire(nil)) {
		return err
	}
	was, wasErr := json.Marshal(recorded.Route)
	now, nowErr := json.Marshal(route)
	return errors.Join(fmt.Errorf("the route was %.1000s, and is now %.1000s", was, now), wasErr, nowErr)
}

func (r *replaying) call(ctx context.Context, trace json.RawMessage) error {
	hash := plugin.TraceModule(trace)
	if r.plugins[hash] == nil {
		module, err := r.module(hash)
		if err != nil {
			return err
		}
		r.plugins[hash] = plugin.NewReplayer(module)
	}
	return r.plugins[hash].Replay(ctx, trace)
}
