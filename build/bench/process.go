package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// server is a program that runs until it is stopped, at the latest with its row.
type server struct {
	url    string
	cmd    *exec.Cmd
	exited chan struct{}
}

func (b *bench) launch(cmd *exec.Cmd) (*server, error) {
	cmd.Env = environment()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &server{cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // its clients notice an early end
		close(s.exited)
	}()
	b.later(s.stop)
	return s, nil
}

// launchPeer starts a program that prints its address.
func (b *bench) launchPeer(program string, args ...string) (*server, error) {
	cmd := exec.CommandContext(b.ctx, program, args...)
	cmd.Stderr = os.Stderr
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s, err := b.launch(cmd)
	if err != nil {
		return nil, err
	}
	address, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("%s gave no address: %w", program, err)
	}
	s.url = strings.TrimSpace(address)
	return s, nil
}

func (s *server) stop() {
	if s.cmd.Process.Signal(os.Interrupt) == nil {
		select {
		case <-s.exited:
		case <-time.After(30 * time.Second):
		}
	}
	_ = s.cmd.Process.Kill() // it has usually gone
	<-s.exited
}

// usage is what a process holds now, and has spent so far.
type usage struct {
	residentBytes float64
	cpuSeconds    float64
}

func (s *server) usage() (usage, error) {
	p := &process.Process{Pid: int32(s.cmd.Process.Pid)}
	memory, err := p.MemoryInfo()
	if err != nil {
		return usage{}, err
	}
	times, err := p.Times()
	if err != nil {
		return usage{}, err
	}
	return usage{float64(memory.RSS), times.User + times.System}, nil
}
