package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/home"
)

// Secret refers to a value that is kept outside ancient.toml.
type Secret struct {
	Env string `toml:"env" json:"env,omitempty"`
	// File is relative to the home.
	File string `toml:"file" json:"file,omitempty"`
}

// Path returns where the secret's file is, or "".
func (s Secret) Path(homeDir string) string {
	if s.File == "" || filepath.IsAbs(s.File) {
		return s.File
	}
	return filepath.Join(homeDir, s.File)
}

// SecretReader reads secrets, and keeps redacting each value that it has seen.
// One serves a host for its whole life, across reloads.
type SecretReader struct {
	homeDir  string
	redactor adapter.Redactor

	mu    sync.Mutex
	files map[string]*secretFile // by path
}

type secretFile struct {
	name string
	// read describes the file when it was last read.
	read os.FileInfo
}

// coarseClock is the longest that a file system takes to give a write a new time.
const coarseClock = 2 * time.Second

// NewSecretReader returns a reader for the secrets of a home.
func NewSecretReader(homeDir string) *SecretReader {
	r := &SecretReader{homeDir: homeDir, files: map[string]*secretFile{}}
	r.redactor.Refresh = r.readChangedFiles
	return r
}

// Read reads each secret. One that cannot be read makes only what uses it unavailable.
func (r *SecretReader) Read(references map[string]Secret) (*adapter.Secrets, error) {
	values, problems := map[string]string{}, map[string]error{}
	for name, reference := range references {
		if (reference.Env == "") == (reference.File == "") {
			return nil, In("secrets", fmt.Errorf(`%s needs either { env = "VARIABLE" } or { file = "PATH" }`, name))
		}
		if path := reference.Path(r.homeDir); path != "" {
			r.follow(name, path)
		}
		if value, err := reference.read(r.homeDir); err != nil {
			problems[name] = err
		} else {
			values[name] = value
		}
	}
	return r.redactor.Secrets(values, problems), nil
}

// KeepFingerprints redacts the values that earlier runs recorded in the file at
// path, and records each new one there.
func (r *SecretReader) KeepFingerprints(path string) error {
	var earlier []adapter.Fingerprint
	stored, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(stored, &earlier)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s cannot be read (%w). Deleting it only forgets the former values of secrets", path, err)
	}
	r.redactor.KeepFingerprints(earlier, func(prints []adapter.Fingerprint) {
		encoded, _ := json.Marshal(prints) // it holds only numbers and text
		if err := home.WriteFile(path, encoded); err != nil {
			slog.Warn("a secret's fingerprint could not be saved, so a restart may forget its value", "error", err)
		}
	})
	return nil
}

func (r *SecretReader) follow(name, path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.files[path] == nil {
		r.files[path] = &secretFile{name: name}
	}
}

// readChangedFiles learns a value that a command has renewed before its output is shown.
func (r *SecretReader) readChangedFiles() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for path, file := range r.files {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if was := file.read; was != nil && os.SameFile(was, info) && was.Size() == info.Size() && was.ModTime().Equal(info.ModTime()) {
			continue
		}
		value, err := readSecretFile(path)
		if err != nil {
			continue
		}
		r.redactor.Add(map[string]string{file.name: value})
		if file.read = info; time.Since(info.ModTime()) < coarseClock {
			file.read = nil // a further write could leave the same time
		}
	}
}

func (s Secret) read(homeDir string) (string, error) {
	if s.Env == "" {
		return readSecretFile(s.Path(homeDir))
	}
	if value := strings.TrimSpace(os.Getenv(s.Env)); value != "" {
		return value, nil
	}
	return "", fmt.Errorf("$%s is not set", s.Env)
}

func readSecretFile(path string) (string, error) {
	content, err := os.ReadFile(path)
	value := strings.TrimSpace(string(Text(content)))
	if err == nil && value == "" {
		err = errors.New("its file is empty")
	}
	return value, err
}
