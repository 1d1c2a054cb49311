package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	samplingTime = 200 * time.Millisecond
	topPrograms  = 5
	// kernelName is the length of the name that the kernel keeps. gopsutil
	// completes a longer one from the command line, where secrets stand.
	kernelName = 15
)

// program is all the processes of one name.
type program struct {
	name      string
	processes int
	footprint footprint
	memory    uint64
	cpu       float64 // per cent of one core
}

func readProcesses(ctx context.Context) (adapter.Reading, error) {
	programs, total, err := samplePrograms(ctx)
	if err != nil {
		return adapter.Reading{}, err
	}
	if len(programs) == 0 {
		return adapter.Reading{}, errors.New("no process can be seen")
	}
	byMemory := slices.SortedFunc(maps.Values(programs), func(a, b *program) int {
		return cmp.Or(cmp.Compare(b.memory, a.memory), cmp.Compare(a.name, b.name))
	})
	byCPU := slices.SortedStableFunc(slices.Values(byMemory), func(a, b *program) int { return cmp.Compare(b.cpu, a.cpu) })
	reading := adapter.Reading{
		Summary: fmt.Sprintf("Of %d running processes, %s uses the most memory (%s)", total, byMemory[0].name, humanize.IBytes(byMemory[0].memory)),
	}
	if byCPU[0].cpu > 0 {
		reading.Summary += fmt.Sprintf(" and %s the most processor time (%.0f%% of a core)", byCPU[0].name, byCPU[0].cpu)
	}
	reading.Summary += "."

	top := min(topPrograms, len(programs))
	for _, p := range slices.Concat(byCPU[:top], byMemory[:top]) {
		if programs[p.name] == nil {
			continue
		}
		delete(programs, p.name)
		value := fmt.Sprintf("%.0f%% of a core, %s", p.cpu, humanize.IBytes(p.memory))
		if p.processes > 1 {
			value += fmt.Sprintf(", %d processes", p.processes)
		}
		reading.Rows = append(reading.Rows, card.Row{Label: p.name, Value: value})
	}
	if others := slices.Sorted(maps.Keys(programs)); len(others) > 0 {
		reading.Rows = append(reading.Rows, card.Row{Label: "Also running", Value: card.Clip(strings.Join(others, ", "), 4000)})
	}
	return reading, nil
}

// samplePrograms leaves out the kernel's threads, and processes that end meanwhile.
func samplePrograms(ctx context.Context) (programs map[string]*program, total int, err error) {
	all, err := process.ProcessesWithContext(ctx)
	if err != nil {
		return nil, 0, err
	}
	for _, p := range all {
		_, _ = p.PercentWithContext(ctx, 0) // the first call only starts the measurement
	}
	select {
	case <-ctx.Done():
		return nil, 0, ctx.Err()
	case <-time.After(samplingTime):
	}
	programs = map[string]*program{}
	for _, p := range all {
		memory, err := p.MemoryInfoWithContext(ctx)
		if err != nil || memory.RSS == 0 {
			continue
		}
		name, ok := nameOf(ctx, p)
		if !ok {
			continue
		}
		if programs[name] == nil {
			programs[name] = &program{name: name}
		}
		cpu, _ := p.PercentWithContext(ctx, 0) // zero where it may not be read
		programs[name].processes++
		programs[name].footprint.add(p.Pid, memory)
		programs[name].cpu += cpu
		total++
	}
	for _, p := range programs {
		p.memory = p.footprint.total()
	}
	return programs, total, ctx.Err()
}

func nameOf(ctx context.Context, p *process.Process) (name string, ok bool) {
	name, err := p.NameWithContext(ctx)
	if runtime.GOOS != "windows" {
		name = card.Clip(name, kernelName)
	}
	return name, err == nil
}
