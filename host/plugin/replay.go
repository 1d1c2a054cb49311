package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/host/plugin/worker"
)

// Replay runs a recorded execution again, answering the plugin from the trace
// alone, and returns an error that names the first difference. One that the
// host had stopped is followed as far as its last request.
func Replay(ctx context.Context, module []byte, recorded json.RawMessage) error {
	r := NewReplayer(module)
	defer r.Close()
	return r.Replay(ctx, recorded)
}

// Replayer replays many executions of one module, compiling it once.
type Replayer struct {
	hash string
	pool *worker.Pool
}

// NewReplayer starts nothing, and uses no cache.
func NewReplayer(module []byte) *Replayer {
	return &Replayer{hash: action.Hash(module), pool: worker.NewPool(func() ([]byte, error) { return module, nil }, "")}
}

// Close ends the workers.
func (r *Replayer) Close() { r.pool.Retire() }

// Replay is the function Replay, for the replayer's module.
func (r *Replayer) Replay(ctx context.Context, recorded json.RawMessage) error {
	var t trace
	if err := json.Unmarshal(recorded, &t); err != nil || t.Origin == nil {
		return errors.Join(errors.New("this is not the trace of a plugin's call"), err)
	}
	if err := checkHash(r.hash, t.Module); err != nil {
		return err
	}
	if t.Ending.Stopped && len(t.Exchanges) == 0 {
		return nil
	}
	var difference error
	next := 0
	call := worker.Call{
		Export: t.Export, Input: []byte(t.Input), At: t.At,
		Limit: manifest.MaxSeconds * time.Second, Fresh: true, Origin: t.Origin,
	}
	result, err := r.pool.Call(ctx, call, func(_ context.Context, ask worker.Ask) worker.Answer {
		switch got := askedOf(ask); {
		case next == len(t.Exchanges):
			difference = fmt.Errorf("the plugin made a request that was not recorded: %q", got)
		case got != t.Exchanges[next].Ask:
			difference = fmt.Errorf("request %d was %q, and is now %q", next+1, t.Exchanges[next].Ask, got)
		default:
			if next++; next < len(t.Exchanges) || !t.Ending.Stopped {
				return t.Exchanges[next-1].Answer
			}
		}
		return worker.Answer{Fault: "came to the end of its replay"}
	})
	switch got := endingOf(result); {
	case err != nil:
		return fmt.Errorf("the plugin %w", err)
	case difference != nil:
		return difference
	case got.Stopped:
		return errors.New("the plugin " + got.Crash)
	case next < len(t.Exchanges):
		return fmt.Errorf("the plugin made %d of the %d recorded requests", next, len(t.Exchanges))
	case got != t.Ending && !t.Ending.Stopped:
		return fmt.Errorf("the call ended with %s, and now ends with %s", t.Ending, got)
	}
	return nil
}

func (e ending) String() string {
	if failure := e.Crash + e.Error; failure != "" {
		return fmt.Sprintf("the failure %.300q", failure)
	}
	return fmt.Sprintf("the output %.300q", e.Output)
}
