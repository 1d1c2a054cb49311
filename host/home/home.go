// Package home knows the folder in which one Ancient keeps everything. Whoever
// can write that folder is the operator.
package home

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Home is the folder of one installation.
type Home struct{ Dir string }

// Find returns the home that flag names, else $ANCIENT_HOME, else the one in
// the user's configuration folder. It creates nothing.
func Find(flag string) (Home, error) {
	dir := flag
	if dir == "" {
		dir = os.Getenv("ANCIENT_HOME")
	}
	if dir == "" {
		base, err := os.UserConfigDir()
		if err != nil {
			return Home{}, fmt.Errorf("%w: name a home with --home or $ANCIENT_HOME", err)
		}
		dir = filepath.Join(base, "ancient")
	}
	dir, err := filepath.Abs(dir)
	return Home{Dir: dir}, err
}

// Config is the path of ancient.toml.
func (h Home) Config() string { return filepath.Join(h.Dir, "ancient.toml") }

// Database is the path of the store.
func (h Home) Database() string { return filepath.Join(h.Dir, "ancient.db") }

// OperatorToken is the path of the first operator's token.
func (h Home) OperatorToken() string { return filepath.Join(h.Dir, "operator.token") }

// SigningKey is the path of the key that signs checkpoints.
func (h Home) SigningKey() string { return filepath.Join(h.Dir, "evidence.key") }

// PublicKey is the path of the key that verifies checkpoints.
func (h Home) PublicKey() string { return filepath.Join(h.Dir, "evidence.pub") }

// Checkpoint is the path of the latest checkpoint, which is kept outside the store.
func (h Home) Checkpoint() string { return filepath.Join(h.Dir, "evidence.checkpoint") }

// Fingerprints is the path of the digests by which former values of secrets are redacted.
func (h Home) Fingerprints() string { return filepath.Join(h.Dir, "secrets.seen") }

// Plugins is the folder that plugins are dropped into.
func (h Home) Plugins() string { return filepath.Join(h.Dir, "plugins") }

// Workspace is the only folder of the home that actions may reach.
func (h Home) Workspace() string { return filepath.Join(h.Dir, "workspace") }

// Trash holds what actions deleted or overwrote, for undo.
func (h Home) Trash() string { return filepath.Join(h.Dir, "trash") }

// Modules is the folder of the WASM modules that have run, by hash.
func (h Home) Modules() string { return filepath.Join(h.Dir, "modules") }

// Cache is the folder of compiled code, which can be deleted at any time.
func (h Home) Cache() string { return filepath.Join(h.Dir, "cache") }

// ScratchPrefix and ReplacedPrefix begin the names of the folders for work in
// progress, and for what a repair replaced.
const (
	ScratchPrefix  = ".work-"
	ReplacedPrefix = "replaced-"
)

// Scratch makes a folder in the home, from which files can be renamed into place.
func (h Home) Scratch() (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp(h.Dir, ScratchPrefix)
	return dir, func() { _ = os.RemoveAll(dir) }, err // a leftover only takes room
}

// Prepare creates the folders that are missing.
func (h Home) Prepare() error {
	for _, dir := range []string{h.Plugins(), h.Workspace(), h.Modules(), h.Cache()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return fmt.Errorf("prepare the home: %w", err)
		}
	}
	return nil
}

// ErrLocked means that another process has the home.
var ErrLocked = errors.New("another Ancient is using this home")

// Lock makes this process the home's only writer until unlock is called. It
// waits a moment, since a command may be holding the lock briefly. On a full
// disk the holder has the use of the reserve.
func (h Home) Lock() (unlock func() error, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	lock := h.lockFile()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); ctx.Err() != nil && !lock.Locked() {
		return nil, fmt.Errorf("%w: %s", ErrLocked, h.Dir)
	} else if err != nil {
		return nil, fmt.Errorf("lock the home: %w", err)
	}
	if !h.ReleaseReserve() {
		return lock.Unlock, nil
	}
	return func() error {
		_ = h.KeepReserve() // the next server tries again
		return lock.Unlock()
	}, nil
}

func (h Home) lockFile() *flock.Flock { return flock.New(filepath.Join(h.Dir, "ancient.lock")) }

// Token returns $ANCIENT_TOKEN, or else the first operator's token.
func (h Home) Token() (string, error) {
	if token := strings.TrimSpace(os.Getenv("ANCIENT_TOKEN")); token != "" {
		return token, nil
	}
	token, err := os.ReadFile(h.OperatorToken())
	if err != nil {
		return "", fmt.Errorf("no token: start `ancient serve` once, or set $ANCIENT_TOKEN (%w)", err)
	}
	return strings.TrimSpace(string(token)), nil
}

// KeepModule stores a WASM module under its SHA-256, for evidence.
func (h Home) KeepModule(wasm []byte) (hash string, err error) {
	sum := sha256.Sum256(wasm)
	hash = hex.EncodeToString(sum[:])
	path := filepath.Join(h.Modules(), hash+".wasm")
	if _, err = os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		err = WriteFile(path, wasm)
	}
	return hash, err
}
