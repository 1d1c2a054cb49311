package system

import (
	"context"
	"errors"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/ancientos/ancient/host/adapter"
)

// findProgram counts the live processes whose name matches.
func findProgram(ctx context.Context, match func(name string) bool) (found adapter.Program, err error) {
	all, err := process.ProcessesWithContext(ctx)
	if err != nil {
		return found, err
	}
	if len(all) == 0 {
		return found, errors.New("no process can be seen")
	}
	var memory footprint
	for _, p := range all {
		name, ok := nameOf(ctx, p)
		if !ok || !match(name) {
			continue
		}
		status, _ := p.StatusWithContext(ctx) // not every system gives one
		if info, err := p.MemoryInfoWithContext(ctx); !slices.Contains(status, process.Zombie) && (err != nil || info.RSS > 0) {
			found.Name = name
			found.Processes++
			memory.add(p.Pid, info)
		}
	}
	if bytes := memory.total(); bytes > 0 {
		found.Memory = humanize.IBytes(bytes)
	}
	return found, ctx.Err()
}
