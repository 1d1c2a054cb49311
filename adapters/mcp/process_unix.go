//go:build unix

package mcp

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives the server a process group, since launchers such as npx leave
// the work to a child.
func isolate(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killAll(process *os.Process) { _ = syscall.Kill(-process.Pid, syscall.SIGKILL) }
