package system

import (
	"os"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/process"
)

// footprint is the memory of a program's processes. Adding their resident sizes
// would count each shared page once for every process, and exceed the machine's.
type footprint struct {
	pids []int32
	// largest is the greatest resident size among them.
	largest uint64
}

// add takes nil for a process whose memory may not be read.
func (f *footprint) add(pid int32, info *process.MemoryInfoStat) {
	if info != nil {
		f.pids, f.largest = append(f.pids, pid), max(f.largest, info.RSS)
	}
}

// total adds up proportional sizes, in which a shared page is divided among its
// users. Where the system does not give them, it is the largest process alone.
func (f *footprint) total() uint64 {
	if len(f.pids) == 1 {
		return f.largest
	}
	var sum uint64
	for _, pid := range f.pids {
		sum += proportionalSize(pid)
	}
	return max(sum, f.largest)
}

// proportionalSize is zero off Linux, and for another user's process.
func proportionalSize(pid int32) uint64 {
	rollup, err := os.ReadFile("/proc/" + strconv.Itoa(int(pid)) + "/smaps_rollup")
	_, rest, found := strings.Cut(string(rollup), "\nPss:")
	if err != nil || !found {
		return 0
	}
	number, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	kib, _ := strconv.ParseUint(number, 10, 64) // zero if the kernel wrote something else
	return kib << 10
}
