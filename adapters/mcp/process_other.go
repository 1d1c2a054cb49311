//go:build !unix

package mcp

import (
	"os"
	"os/exec"
)

func isolate(*exec.Cmd) {}

func killAll(process *os.Process) { _ = process.Kill() }
