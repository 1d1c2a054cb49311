package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
)

// bench is one run.
type bench struct {
	sizes
	table
	ctx           context.Context
	cache, binary string
	peers         bool
	// lamp is what each action posts to; posts counts its calls.
	lamp  *httptest.Server
	posts atomic.Int64

	cleanUps []func()
	faults   []error
}

func (b *bench) prepare() (err error) {
	if _, err := os.Stat("build/bench"); err != nil {
		return fmt.Errorf("run this from the root of the repository: %w", err)
	}
	if b.cache, err = filepath.Abs(b.cache); err != nil {
		return err
	}
	if err := os.MkdirAll(b.cache, 0o700); err != nil {
		return err
	}
	b.lamp = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if b.posts.Add(1); strings.HasPrefix(r.URL.Path, "/"+brokenLamp) {
			w.WriteHeader(http.StatusConflict)
		}
	}))
	b.later(b.lamp.Close)
	if b.binary == "" {
		b.binary, err = b.build("host/cmd/ancient")
	}
	return err
}

// later puts off a clean-up until the end of the row.
func (b *bench) later(cleanUp func()) { b.cleanUps = append(b.cleanUps, cleanUp) }

func (b *bench) cleanUpTo(kept int) {
	for _, cleanUp := range slices.Backward(b.cleanUps[kept:]) {
		cleanUp()
	}
	b.cleanUps = b.cleanUps[:kept]
}

// folder makes a scratch folder. It is not under /tmp, which is often held in
// memory, where a sync costs nothing.
func (b *bench) folder() (string, error) {
	parent := "/var/tmp"
	if _, err := os.Stat(parent); err != nil {
		parent = ""
	}
	dir, err := os.MkdirTemp(parent, "ancient-bench-")
	if err == nil {
		b.later(func() { _ = os.RemoveAll(dir) })
	}
	return dir, err
}

// build compiles the Go program in dir, and returns its path.
func (b *bench) build(dir string) (string, error) {
	program := filepath.Join(b.cache, filepath.Base(dir))
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	_, err := b.output(nil, "go", "build", "-C", dir, "-o", program, ".")
	return program, err
}

// output runs a program to its end.
func (b *bench) output(input []byte, argv ...string) ([]byte, error) {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(b.ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stderr, cmd.Env = bytes.NewReader(input), &complaint, environment()
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w\n%.2000s%.2000s", argv, err, output, complaint.Bytes())
	}
	return output, nil
}

// environment keeps the user's own token away from the homes made here.
func environment() []string { return append(os.Environ(), "ANCIENT_TOKEN=") }
