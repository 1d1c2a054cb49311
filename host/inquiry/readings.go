package inquiry

import (
	"context"
	"time"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/rubick"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/oracle"
)

// The bounds of one question's observations.
const (
	readDeadline = 3 * time.Second
	maxReadings  = 8
	maxRows      = 100
	maxText      = 8 << 10
)

func mayRead(caller access.Caller, observation adapter.Observation) bool {
	return caller.Role == card.Operator || caller.Role == card.Agent && observation.Agents
}

// read runs the named observations side by side. One that is late or fails
// leaves a reading that says so, and does not hold up the others.
func read(ctx context.Context, snapshot *rubick.Snapshot, caller access.Caller, names []string) []oracle.Reading {
	if len(names) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, readDeadline)
	defer cancel()
	type arrival struct {
		at      int
		reading oracle.Reading
	}
	readings, arrivals, awaited := make([]oracle.Reading, len(names)), make(chan arrival, len(names)), 0
	for i, name := range names {
		observation, registered := snapshot.Observations[name]
		readings[i] = oracle.Reading{Name: name, Source: observation.Source}
		switch {
		case !registered:
			readings[i].Problem = "it is no longer registered"
		case !mayRead(caller, observation):
			readings[i].Problem = "the operator has not opened it to an " + string(caller.Role)
		case awaited == maxReadings:
			readings[i].Problem = "one question reads at most 8 observations; ask for this one on its own"
		default:
			readings[i].Problem = "it did not answer within " + readDeadline.String()
			awaited++
			go func() { arrivals <- arrival{i, take(ctx, observation, snapshot.Secrets)} }()
		}
	}
	for range awaited {
		select {
		case arrived := <-arrivals:
			readings[arrived.at] = arrived.reading
		case <-ctx.Done():
			return readings
		}
	}
	return readings
}

func take(ctx context.Context, observation adapter.Observation, secrets *adapter.Secrets) oracle.Reading {
	clean := func(text string) string { return card.Clip(secrets.Redact(text), maxText) }
	reading := oracle.Reading{Name: observation.Name, Source: observation.Source}
	found, err := observation.Read(ctx)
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
