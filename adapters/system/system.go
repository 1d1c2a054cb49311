// Package system observes the machine that Ancient runs on. It changes nothing.
package system

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/host"
	"github.com/shirou/gopsutil/v4/load"
	"github.com/shirou/gopsutil/v4/mem"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// New returns the observations of this machine, which only operators may read.
func New() adapter.Set {
	processes := observation("processes", "The programs that use the most processor time and memory", readProcesses,
		"programs", "most memory", "most ram", "most cpu", "hog", "hogging", "htop")
	processes.Find = findProgram
	return adapter.Set{
		Providers: []adapter.Provider{{Name: "this machine", Adapter: "system", Detail: runtime.GOOS + "/" + runtime.GOARCH}},
		Observations: []adapter.Observation{
			observation("disks", "How full each disk is, and the free space left", readDisks,
				"disk", "drive", "much storage", "storage space", "storage left", "disk space", "free space", "space left", "filesystem", "file system", "partition", "ssd", "hdd", "df"),
			observation("memory", "Memory and swap in use and free", readMemory,
				"ram", "swap", "swapping", "memory usage"),
			observation("load", "The load average: how busy the processors are", readLoad,
				"cpu", "processor", "load average", "loadavg", "overloaded"),
			processes,
			observation("uptime", "How long the machine has been up since it last booted", readUptime,
				"been up", "last boot", "last reboot", "booted", "rebooted"),
		},
	}
}

func observation(name, description string, read func(context.Context) (adapter.Reading, error), terms ...string) adapter.Observation {
	return adapter.Observation{
		Subject: card.Subject{Name: "system." + name, Description: description, Terms: terms},
		Source:  "this machine",
		Read: func(ctx context.Context) (adapter.Reading, error) {
			if err := ctx.Err(); err != nil {
				return adapter.Reading{}, err
			}
			return read(ctx)
		},
	}
}

func readMemory(ctx context.Context) (adapter.Reading, error) {
	memory, err := mem.VirtualMemoryWithContext(ctx)
	if err != nil {
		return adapter.Reading{}, err
	}
	// Caches give way on demand, so they count as available.
	used := memory.Total - min(memory.Available, memory.Total)
	reading := adapter.Reading{
		Summary: fmt.Sprintf("Memory is %d%% used, with %s available.", percent(used, memory.Total), humanize.IBytes(memory.Available)),
		Rows:    []card.Row{usageRow("Memory", used, memory.Available)},
	}
	if swap, err := mem.SwapMemoryWithContext(ctx); err == nil && swap.Total > 0 {
		reading.Rows = append(reading.Rows, usageRow("Swap", swap.Used, swap.Free))
	}
	return reading, nil
}

func readLoad(ctx context.Context) (adapter.Reading, error) {
	average, err := load.AvgWithContext(ctx)
	if err != nil {
		return adapter.Reading{}, err
	}
	cores := runtime.NumCPU()
	row := func(period string, value float64) card.Row {
		if value > float64(cores) {
			return card.Row{Label: period, Value: fmt.Sprintf("%.2f, more work than cores", value), Tone: card.Warning}
		}
		return card.Row{Label: period, Value: fmt.Sprintf("%.2f", value)}
	}
	return adapter.Reading{
		Summary: fmt.Sprintf("The load is %.2f on %s.", average.Load1, count(cores, "core")),
		Rows:    []card.Row{row("Last minute", average.Load1), row("Last 5 minutes", average.Load5), row("Last 15 minutes", average.Load15)},
	}, nil
}

func readUptime(ctx context.Context) (adapter.Reading, error) {
	seconds, err := host.UptimeWithContext(ctx)
	if err != nil {
		return adapter.Reading{}, err
	}
	minutes := int(seconds / 60)
	parts := []string{count(minutes/(24*60), "day"), count(minutes/60%24, "hour"), count(minutes%60, "minute")}
	for len(parts) > 1 && strings.HasPrefix(parts[0], "0 ") {
		parts = parts[1:]
	}
	booted := time.Now().Add(-time.Duration(seconds) * time.Second)
	return adapter.Reading{
		Summary: "This machine has been up for " + strings.Join(parts[:min(2, len(parts))], " and ") + ".",
		Rows:    []card.Row{{Label: "Booted", Value: booted.Format("2006-01-02 15:04 MST")}},
	}, nil
}

func usageRow(label string, used, free uint64) card.Row {
	full := percent(used, used+free)
	row := card.Row{Label: label, Value: fmt.Sprintf("%d%% full, %s used, %s free", full, humanize.IBytes(used), humanize.IBytes(free))}
	switch {
	case full >= 97:
		row.Tone = card.Bad
	case full >= 90:
		row.Tone = card.Warning
	}
	return row
}

// percent rounds up, as df does.
func percent(part, whole uint64) uint64 { return (part*100 + max(whole, 1) - 1) / max(whole, 1) }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
