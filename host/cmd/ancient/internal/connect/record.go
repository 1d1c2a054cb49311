package connect

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/home"
)

// record is what connecting an agent changed, kept so that it can be reversed.
type record struct {
	Token string `json:"token"`
	// Servers are the tables of ancient.toml that were made for it, or for another agent that has the same.
	Servers []string `json:"servers"`
	// Files are in the order of their changes. One that was changed twice is there twice.
	Files []fileChange `json:"files"`
}

type fileChange struct {
	Path string      `json:"path"`
	Mode fs.FileMode `json:"mode"`
	// Backup is the name of the file's copy, or "" if it did not exist.
	Backup string `json:"backup"`
	// Left is the SHA-256 of the file after the change.
	Left string `json:"left"`
	// Members lead to what was added or removed.
	Members [][]string `json:"members"`
}

func recordsDir(h home.Home) string { return filepath.Join(h.Dir, "connect") }

func recordPath(h home.Home, agent string) string { return filepath.Join(recordsDir(h), agent+".json") }

// readRecord returns an empty record for an agent that is not connected.
func readRecord(h home.Home, agent string) (r record, err error) {
	encoded, err := os.ReadFile(recordPath(h, agent))
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err == nil {
		err = json.Unmarshal(encoded, &r)
	}
	if err != nil {
		return r, fmt.Errorf("%s: %w", recordPath(h, agent), err)
	}
	return r, nil
}

func (r record) save(h home.Home, agent string) error {
	encoded, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(recordPath(h, agent), encoded, 0o600)
}

// serversOfOthers returns the servers that were moved for any other agent.
func serversOfOthers(h home.Home, agent string) (servers []string, err error) {
	for _, other := range slices.DeleteFunc(slices.Clone(agentNames), func(name string) bool { return name == agent }) {
		r, err := readRecord(h, other)
		if err != nil {
			return nil, err
		}
		servers = append(servers, r.Servers...)
	}
	return servers, nil
}

// backUp copies a file as it was read into the home, and returns the copy's name.
func backUp(h home.Home, file *document) (string, error) {
	if file.original == nil {
		return "", nil
	}
	name := fmt.Sprintf("%s-%s-%s", time.Now().Format("20060102-150405"), action.Hash(file.original)[:6], filepath.Base(file.path))
	return name, writeFile(filepath.Join(recordsDir(h), name), file.original, 0o600)
}
