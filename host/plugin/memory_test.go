package plugin_test

import (
	"flag"
	"runtime"
	"strconv"
	"testing"

	"github.com/ancientos/ancient/host/plugin/plugintest"
)

var soak = flag.Int("soak", 1, "multiplies the calls and reloads of TestMemoryIsLevel")

func TestMemoryIsLevel(t *testing.T) {
	r := newRig(t)
	r.install("trivial", plugintest.Build(t, "testdata/trivial"))
	read := greeting(r)
	version := 0
	round := func() (heap, resident uint64, goroutines int) {
		for range 10 * *soak {
			version++
			r.install("lamp", lamp(strconv.Itoa(version)))
			contains(t, r.output("lamp", nil), strconv.Itoa(version))
			for range 5 {
				contains(t, r.output("greet", args{"name": "you"}), "Hello, you")
			}
			for range 500 {
				_, err := read(t.Context())
				r.must(err)
			}
		}
		r.eventually("old workers to end", func() bool { return len(workers(t)) <= 8 })
		for _, worker := range workers(t) {
			if info, err := worker.MemoryInfo(); err == nil {
				resident = max(resident, info.RSS)
			}
		}
		r.mu.Lock()
		r.notices = nil
		r.mu.Unlock()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		t.Logf("host heap %d KiB, largest worker %d MiB, %d goroutines", stats.HeapAlloc>>10, resident>>20, runtime.NumGoroutine())
		return stats.HeapAlloc, resident, runtime.NumGoroutine()
	}
	heap, resident, goroutines := round()
	round()
	if h, res, g := round(); h > heap+8<<20 || res > 2*resident || g > goroutines+10 {
		t.Error("memory or goroutines grew")
	}
}

func TestALeakingPluginKeepsAnswering(t *testing.T) {
	w := newWorld(t)
	for range 200 { // 200 MiB in all
		if got := w.planned("unruly", args{"plan": "leak"}); got != "" {
			t.Fatal(got)
		}
	}
}
