package plugin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Build compiles the Go plugin in dir with the go command. The same source and
// toolchain give the same bytes in any folder, so a rebuild keeps its grant.
func Build(ctx context.Context, dir, output string) error {
	output, err := filepath.Abs(output)
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, "go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output, ".")
	command.Dir = dir
	command.Env = append(command.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOWORK=off")
	printed, err := command.CombinedOutput()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("building a plugin needs Go 1.24 or later on the PATH: see https://go.dev/dl")
	case err != nil:
		return fmt.Errorf("go build in %s: %w\n%s", dir, err, bytes.TrimSpace(printed))
	}
	return nil
}

// BuildModule is Build that leaves no file.
func BuildModule(ctx context.Context, dir string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "ancient-build-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	output := filepath.Join(scratch, "plugin.wasm")
	if err := Build(ctx, dir, output); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}
