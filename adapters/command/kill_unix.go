//go:build unix

package command

import (
	"os/exec"
	"syscall"
)

// killTreeOnCancel gives the program a session of its own, which also keeps it
// from prompting on the host's terminal, and ends its whole process group.
func killTreeOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
