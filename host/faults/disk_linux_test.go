package faults_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

// call is a system call by which the server is about to change a file or make it durable.
type call struct {
	kind kind
	file string
}

type kind string

const (
	writing kind = "write"
	syncing kind = "sync"
)

// disk stands between a server and the kernel, through a seccomp filter that
// hands it each such call. strace cannot do this job: it counts calls by thread.
type disk struct {
	t    *testing.T
	mu   sync.Mutex
	rule func(call) unix.Errno
}

// set has rule decide each call from now on: it fails with the error, unless that is zero.
func (d *disk) set(rule func(call) unix.Errno) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.rule = rule
}

// under puts the processes that start begins on this disk.
func (d *disk) under(start func()) {
	d.t.Helper()
	apptest.Binary(d.t)
	done := make(chan unix.Errno, 1)
	go func() {
		defer close(done)
		runtime.LockOSThread() // the filter cannot be taken off, so the thread ends with this goroutine
		listener, errno := filterThisThread()
		if errno != 0 {
			done <- errno
			return
		}
		go d.supervise(listener)
		start()
	}()
	if errno := <-done; errno != 0 {
		lacking(d.t, "this machine does not offer seccomp notifications (Linux 5.19): %v", errno)
	} else if d.t.Failed() {
		d.t.FailNow()
	}
}

func filterThisThread() (listener uintptr, errno unix.Errno) {
	program := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}} // the call's number
	for _, number := range []uint32{unix.SYS_PWRITE64, unix.SYS_FTRUNCATE, unix.SYS_FSYNC, unix.SYS_FDATASYNC} {
		program = append(program,
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: number, Jf: 1},
			unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF})
	}
	program = append(program, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})
	if _, _, errno := unix.Syscall6(unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0, 0); errno != 0 {
		return 0, errno
	}
	// Without the second flag a signal would make one call arrive twice.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	listener, _, errno = unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
	return listener, errno
}

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	id                   uint64
	thread, _, number, _ uint32
	_, descriptor        uint64
	_                    [5]uint64
}

type response struct {
	id, _ uint64
	errno int32
	flags uint32
}

// supervise answers calls until the last process under the filter has ended.
func (d *disk) supervise(listener uintptr) {
	defer func() { _ = unix.Close(int(listener)) }()
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err == unix.EINTR {
			continue
		} else if ready[0].Revents&unix.POLLIN == 0 {
			return
		}
		var n notification
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&n))); errno != 0 {
			continue // the caller was interrupted
		}
		r := response{id: n.id, errno: -int32(d.decide(n))}
		if r.errno == 0 {
			r.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		}
		for errno := unix.EINTR; errno == unix.EINTR; { // any other failure means that the caller was killed
			_, _, errno = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&r)))
		}
	}
}

func (d *disk) decide(n notification) unix.Errno {
	d.mu.Lock()
	defer d.mu.Unlock()
	path, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", n.thread, n.descriptor))
	if d.rule == nil || err != nil {
		return 0
	}
	if n.number == unix.SYS_FSYNC || n.number == unix.SYS_FDATASYNC {
		return d.rule(call{syncing, filepath.Base(path)})
	}
	return d.rule(call{writing, filepath.Base(path)})
}
