package worker

import "syscall"

// diesWithHost says that the kernel ends a worker whose host has died.
const diesWithHost = true

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// limitSelf bounds what the other limits miss, such as the compiler's memory
// for a hostile module. A lower limit that is already in force stays.
func limitSelf() {
	const most = 4 << 30
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: most, Max: most})
}
