//go:build unix

package command

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// watchdogScript reads the program's id, and then a line when it has ended. If
// its input closes instead, the host has died, and it enforces the deadline ($1)
// itself. Either way it then reads the output pipe (3) until nothing writes to it.
const watchdogScript = `read -r pid || exit
read -r ended && exec cat <&3
cat <&3 &
while kill -0 "$pid"; do
	[ "$(date +%s)" -lt "$1" ] || { kill -s KILL -- "-$pid"; exit; }
	sleep 1
done`

// watchdog is a small process that outlives the host, should that be killed.
// A nil one does nothing.
type watchdog struct {
	cmd   *exec.Cmd
	input io.WriteCloser
}

func startWatchdog(output *os.File, deadline time.Time) *watchdog {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "ancient-watchdog", strconv.FormatInt(deadline.Unix(), 10))
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{output}, &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil { // an image without a shell, whose processes end with the host
		slog.Debug("a command runs without a watchdog", "error", err)
		return nil
	}
	return &watchdog{cmd, input}
}

func (w *watchdog) watch(pid int) {
	if w != nil {
		_, _ = fmt.Fprintln(w.input, pid) // if it has died, the host still enforces the limit
	}
}

// release ends the watch. The watchdog stays if a child still holds the output pipe.
func (w *watchdog) release(stay bool) {
	if w == nil {
		return
	}
	if stay {
		_, _ = fmt.Fprintln(w.input, "ended")
	} else {
		_ = w.cmd.Process.Kill()
	}
	go func() { _ = w.cmd.Wait() }()
}
