package system

import (
	"os/exec"
	"testing"

	"github.com/shirou/gopsutil/v4/process"
)

func TestSharedPagesAreCountedOnce(t *testing.T) {
	var memory footprint
	var resident uint64
	for range 10 {
		cat := exec.CommandContext(t.Context(), "cat")
		in, _ := cat.StdinPipe() // these fail only after Start
		out, _ := cat.StdoutPipe()
		if err := cat.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cat.Wait() }) // it is killed
		// Once it has echoed a byte, it has loaded its libraries.
		_, _ = in.Write([]byte{0})
		_, _ = out.Read(make([]byte, 1))
		p := process.Process{Pid: int32(cat.Process.Pid)}
		info, err := p.MemoryInfo()
		if err != nil {
			t.Fatal(err)
		}
		memory.add(p.Pid, info)
		resident += info.RSS
	}
	if total := memory.total(); total == 0 || total > resident/2 {
		t.Errorf("ten copies of one program take %d bytes, and their resident sizes add up to %d", total, resident)
	}
}
