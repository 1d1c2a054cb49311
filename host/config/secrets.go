package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ancientos/ancient/host/adapter"
)

// Secret refers to a value that is kept outside ancient.toml.
type Secret struct {
	Env string `toml:"env"`
	// File is relative to the home.
	File string `toml:"file"`
}

// Path returns where the secret's file is, or "".
func (s Secret) Path(homeDir string) string {
	if s.File == "" || filepath.IsAbs(s.File) {
		return s.File
	}
	return filepath.Join(homeDir, s.File)
}

// ReadSecrets reads each secret. One that cannot be read makes only what uses it unavailable.
func ReadSecrets(references map[string]Secret, homeDir string) (*adapter.Secrets, error) {
	values, problems := map[string]string{}, map[string]error{}
	for name, reference := range references {
		if (reference.Env == "") == (reference.File == "") {
			return nil, In("secrets", fmt.Errorf(`%s needs either { env = "VARIABLE" } or { file = "PATH" }`, name))
		}
		if value, err := reference.read(homeDir); err != nil {
			problems[name] = err
		} else {
			values[name] = value
		}
	}
	return adapter.NewSecrets(values, problems), nil
}

func (s Secret) read(homeDir string) (string, error) {
	if s.Env != "" {
		if value := strings.TrimSpace(os.Getenv(s.Env)); value != "" {
			return value, nil
		}
		return "", fmt.Errorf("$%s is not set", s.Env)
	}
	content, err := os.ReadFile(s.Path(homeDir))
	value := strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
	if err == nil && value == "" {
		err = errors.New("its file is empty")
	}
	return value, err
}
