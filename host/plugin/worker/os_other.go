//go:build !linux

package worker

import "syscall"

// diesWithHost is false here, so a worker also watches its own time limit.
const diesWithHost = false

func attributes() *syscall.SysProcAttr { return nil }

func limitSelf() {}
