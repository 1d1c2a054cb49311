package plugin_test

import (
	"os"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/ancientos/ancient/host/plugin/plugintest"
)

func TestAPluginFailsOnlyItsOwnCall(t *testing.T) {
	w := newWorld(t)
	w.install("lamp", lamp("lit"))
	for _, c := range []struct{ capability, do, want string }{
		{"unruly_hasty", "spin", "time limit of 1s"},
		{"unruly_hasty", "branch", "time limit of 1s"},
		{"unruly_hasty", "sleep", "time limit of 1s"},
		{"unruly", "recurse", "limit"},
		{"unruly", "allocate", "memory limit of 128 MiB"},
		{"unruly", "panic", "panic: out of cheese"},
		{"unruly", "flood", "output limit of 1 MiB"},
		{"unruly", "log", "log limit of 64 KiB"},
		{"unruly", "print", "log limit of 64 KiB"},
		{"unruly", "pester", "limit of 50000 requests"},
	} {
		failures := make(chan string, 2)
		go func() { failures <- w.output(c.capability, args{"do": c.do}) }()
		go func() { failures <- w.planned(c.capability, args{"plan": c.do}) }()
		contains(t, w.output("lamp", nil), "lit")
		contains(t, w.planned("unruly", args{"plan": "chance"}), " 1")
		contains(t, <-failures, "error: the plugin unruly", c.want)
		contains(t, <-failures, "error: the plugin unruly", c.want)
	}
	for range 2 {
		if got := w.output("unruly", args{"do": "count"}); got != "1" {
			t.Errorf("an action's instance has counted to %s", got)
		}
	}
}

func TestTablesAreBounded(t *testing.T) {
	t.Parallel()
	module := plugintest.Tiny(`{"ancient": 1, "capabilities": [{"name": "a"}]}`, "", plugintest.GrowTable)
	if problem := newRig(t).install("a", module).Problem; problem != "" {
		t.Errorf("the table grew: %s", problem)
	}
}

func workers(t testing.TB) []*process.Process {
	children, _ := (&process.Process{Pid: int32(os.Getpid())}).ChildrenWithContext(t.Context()) // none is an error on some systems
	return children
}

// The tests below count this process's children, so they run alone.

func TestAPluginThatNeverStartsIsStopped(t *testing.T) {
	r := newRig(t)
	<-r.Loaded()
	if n := len(workers(t)); n != 0 {
		t.Errorf("%d workers run without a plugin", n)
	}
	r.drop("stuck", plugintest.Tiny("", "", plugintest.Spin))
	r.drop("lamp", lamp("lit"))
	r.eventually("the other plugin", func() bool { return r.output("lamp", nil) == "lit" })
	r.eventually("the failure", func() bool {
		return r.noticed("stuck was not loaded: it passed its time limit of 5s while starting")
	})
	r.eventually("only the sound plugin's workers", func() bool { return len(workers(t)) <= 2 })
	for _, worker := range workers(t) {
		if environment, err := worker.Environ(); err == nil && len(environment) > 0 && environment[0] != "" {
			t.Errorf("a worker has the environment %q", environment)
		}
		r.must(worker.Kill())
	}
	r.eventually("the workers' end", func() bool { return len(workers(t)) == 0 })
	r.eventually("a new worker", func() bool { return r.output("lamp", nil) == "lit" })
	r.Close()
	r.eventually("no worker after Close", func() bool { return len(workers(t)) == 0 })
}
