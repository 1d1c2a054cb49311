package plugin_test

import (
	"context"
	"encoding/json"
	"strconv"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/plugin/plugintest"
)

// greeting returns the read of the trivial plugin, which must be installed.
func greeting(r *rig) func(context.Context) (adapter.Reading, error) {
	r.Configure(nil, []plugin.Observation{{
		Plugin: "trivial", Name: "greeting", Pin: r.info("trivial").Hash, Params: json.RawMessage(`{"name":"world"}`),
	}})
	return r.published.Load().Observations[0].Read
}

// BenchmarkWarmCall times calls from the adapter's interface to the worker
// process and back.
func BenchmarkWarmCall(b *testing.B) {
	r := newRig(b)
	r.install("trivial", plugintest.Build(b, "testdata/trivial"))
	read := greeting(r)
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			if reading, err := read(b.Context()); err != nil || reading.Summary != "Hello, world" {
				b.Fatal(reading, err)
			}
		}
	})
	// Each execution has a new instance, which the worker makes between calls.
	execute := func(pause time.Duration) func(*testing.B) {
		return func(b *testing.B) {
			var spent time.Duration
			for b.Loop() {
				time.Sleep(pause)
				start := time.Now()
				if output := r.output("greet", args{"name": "world"}); output != "Hello, world" {
					b.Fatal(output)
				}
				spent += time.Since(start)
			}
			b.ReportMetric(float64(spent)/float64(b.N), "ns/op")
		}
	}
	b.Run("execute", execute(10*time.Millisecond))
	b.Run("execute_back_to_back", execute(0))
}

// BenchmarkDropToReady times a module that was never compiled, from its arrival
// in the folder to its first answer.
func BenchmarkDropToReady(b *testing.B) {
	r := newRig(b)
	module := plugintest.Build(b, "testdata/trivial")
	for b.Loop() {
		before := r.published.Load()
		r.drop("trivial", plugintest.Variant(module, strconv.FormatInt(time.Now().UnixNano(), 10)))
		r.eventually("the load", func() bool { return r.published.Load() != before })
		contains(b, r.output("greet", args{"name": "world"}), "Hello, world")
	}
}
