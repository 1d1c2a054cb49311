package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/disk"
	"golang.org/x/sync/singleflight"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// mountPatience is how long a mount may take to answer; a lost share never does.
const mountPatience = time.Second

// notDisk matches the file systems that keep nothing, or that are always full.
var notDisk = regexp.MustCompile(`^((dev)?tmpfs|ramfs|devfs|devpts|proc|sysfs|cgroup2?|autofs|nsfs|efivarfs|squashfs|erofs|iso9660|overlay|fuse\.(snapfuse|lxcfs|portal))$`)

// measuring keeps a hung mount from holding one more thread with each question.
var measuring singleflight.Group

func measure(mount string) <-chan singleflight.Result {
	return measuring.DoChan(mount, func() (any, error) {
		// A container has single files, such as /etc/hosts, among its mounts.
		if info, err := os.Stat(mount + "/"); err != nil || !info.IsDir() {
			return nil, errors.ErrUnsupported
		}
		return disk.Usage(mount)
	})
}

func readDisks(ctx context.Context) (adapter.Reading, error) {
	mounts, err := disk.PartitionsWithContext(ctx, true)
	if len(mounts) == 0 {
		return adapter.Reading{}, cmp.Or(err, errors.New("no disk is mounted"))
	}
	mounts = slices.DeleteFunc(mounts, func(m disk.PartitionStat) bool { return m.Mountpoint != "/" && notDisk.MatchString(m.Fstype) })
	slices.SortFunc(mounts, func(a, b disk.PartitionStat) int { return cmp.Compare(a.Mountpoint, b.Mountpoint) })
	results := make([]<-chan singleflight.Result, len(mounts))
	for i, mount := range mounts {
		results[i] = measure(mount.Mountpoint)
	}
	patience, cancel := context.WithTimeout(ctx, mountPatience)
	defer cancel()

	var disks []*disk.UsageStat
	var silent []card.Row
	seen := map[string]bool{}
	for i, mount := range mounts {
		result, answered := await(patience, results[i])
		if !answered {
			silent = append(silent, card.Row{Label: mount.Mountpoint, Value: "does not answer", Tone: card.Bad})
			continue
		}
		usage, _ := result.Val.(*disk.UsageStat)
		if result.Err != nil || usage.Total == 0 {
			continue
		}
		// Bind mounts and subvolumes show one disk many times.
		if key := fmt.Sprint(mount.Device, usage.Total); !seen[key] {
			seen[key], disks = true, append(disks, usage)
		}
	}
	if err := ctx.Err(); err != nil {
		return adapter.Reading{}, err
	}
	return describeDisks(disks, silent)
}

func await(ctx context.Context, results <-chan singleflight.Result) (singleflight.Result, bool) {
	select {
	case result := <-results:
		return result, true
	case <-ctx.Done():
		if len(results) > 0 {
			return <-results, true
		}
		return singleflight.Result{}, false
	}
}

func describeDisks(disks []*disk.UsageStat, silent []card.Row) (adapter.Reading, error) {
	if len(disks) == 0 {
		return adapter.Reading{}, errors.New("no disk could be measured")
	}
	full := func(d *disk.UsageStat) uint64 { return percent(d.Used, d.Used+d.Free) }
	slices.SortStableFunc(disks, func(a, b *disk.UsageStat) int { return cmp.Compare(full(b), full(a)) })
	subject := "The disk at " + disks[0].Path
	if len(disks) > 1 {
		subject = fmt.Sprintf("The fullest of %d disks, at %s,", len(disks), disks[0].Path)
	}
	reading := adapter.Reading{
		Summary: fmt.Sprintf("%s is %d%% full, with %s free.", subject, full(disks[0]), humanize.IBytes(disks[0].Free)),
		Rows:    silent,
	}
	if len(silent) > 0 {
		reading.Summary += " No answer came from " + count(len(silent), "mount") + "."
	}
	for _, d := range disks {
		reading.Rows = append(reading.Rows, usageRow(d.Path, d.Used, d.Free))
	}
	return reading, nil
}
