package bridge

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/inquiry"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// The bounds of one reading.
const (
	readDeadline = 3 * time.Second
	maxRows      = 100
	maxText      = 8 << 10
)

// Vocabulary describes the capabilities and observations.
func (b *Bridge) Vocabulary() *card.Vocabulary { return &b.parts.Registry.Snapshot().Vocabulary }

// Readable reports whether the asker may read an observation.
func (b *Bridge) Readable(asker *inquiry.Asker, name string) bool {
	return mayRead(asker, b.parts.Registry.Snapshot().Observations[name])
}

func mayRead(asker *inquiry.Asker, observation adapter.Observation) bool {
	return asker.Role == card.Operator || asker.Role == card.Agent && observation.Agents
}

// Observe reads an observation. One that is late or fails leaves a reading that says so.
func (b *Bridge) Observe(ctx context.Context, asker *inquiry.Asker, name string, values []card.Param) oracle.Reading {
	snapshot := b.parts.Registry.Snapshot()
	observation, registered := snapshot.Observations[name]
	chosen := make([]string, len(values))
	for i, value := range values {
		chosen[i] = value.Value
	}
	reading := oracle.Reading{Name: name, Source: observation.Source, About: observation.Description, For: strings.Join(chosen, ", ")}
	clean := func(text string) string { return card.Clip(snapshot.Secrets.Redact(text), maxText) }
	found, err := within(ctx, func(ctx context.Context) (adapter.Reading, error) {
		switch {
		case !registered || len(values) != len(observation.Params):
			return adapter.Reading{}, errors.New("it is no longer registered")
		case !mayRead(asker, observation):
			return adapter.Reading{}, errors.New("the operator has not opened it to an " + string(asker.Role))
		case len(values) > 0:
			return observation.ReadFor(ctx, values)
		}
		return observation.Read(ctx)
	})
	if err != nil {
		reading.Problem = clean(err.Error())
		return reading
	}
	reading.Summary = clean(found.Summary)
	for i, row := range found.Rows {
		if i == maxRows {
			reading.Rows = append(reading.Rows, card.Row{Value: "… and more, which is not shown"})
			break
		}
		reading.Rows = append(reading.Rows, card.Row{Label: clean(row.Label), Value: clean(row.Value), Tone: row.Tone})
	}
	return reading
}

// FindProgram looks in the process list. The sighting is not Searched if that cannot be read.
func (b *Bridge) FindProgram(ctx context.Context, asker *inquiry.Asker, match func(name string) bool) oracle.Sighting {
	for _, observation := range b.parts.Registry.Snapshot().Observations {
		if observation.Find != nil && mayRead(asker, observation) {
			program, err := within(ctx, func(ctx context.Context) (adapter.Program, error) { return observation.Find(ctx, match) })
			return oracle.Sighting{Searched: err == nil, Program: program.Name, Processes: program.Processes, Memory: program.Memory}
		}
	}
	return oracle.Sighting{}
}

// within returns at the deadline, even if read ignores its context.
func within[T any](ctx context.Context, read func(context.Context) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithTimeout(ctx, readDeadline)
	defer cancel()
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		value, err := read(ctx)
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return none, errors.New("it did not answer within " + readDeadline.String())
	}
}
