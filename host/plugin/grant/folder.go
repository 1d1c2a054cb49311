package grant

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/plugin/manifest"
	"github.com/ancientos/ancient/host/plugin/worker"
)

// The values of file_status. With any but fileDone, the data is a message.
const (
	fileDone = iota
	fileMissing
	fileFailed
)

type fileRequest struct {
	Op     string `json:"op"`
	Folder string `json:"folder"`
	Path   string `json:"path"`
}

type fileEntry struct {
	Name string `json:"name"`
	Dir  bool   `json:"dir"`
}

func (s *Session) file(ask worker.Ask) (worker.Answer, error) {
	var asked fileRequest
	if err := json.Unmarshal([]byte(ask.Request), &asked); err != nil {
		return worker.Answer{}, fmt.Errorf("made a malformed file_request: %w", err)
	}
	path := filepath.Clean(filepath.FromSlash(asked.Path))
	if err := s.permitFile(asked, path); err != nil {
		return worker.Answer{}, denied(fmt.Sprintf("%s of %s:%s", asked.Op, asked.Folder, asked.Path), err.Error())
	}
	root, err := os.OpenRoot(s.Grant.Places[asked.Folder])
	if err != nil {
		return worker.Answer{}, fmt.Errorf("cannot open its folder %s: %w", asked.Folder, err)
	}
	defer func() { _ = root.Close() }()
	var data []byte
	switch asked.Op {
	case "read":
		data, err = readFile(root, path)
	case "list":
		data, err = list(root, path)
	default:
		err = s.change(root, asked.Op, path, ask.Body)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return worker.Answer{Status: fileMissing, Data: s.redact([]byte(err.Error()))}, nil
	case err != nil:
		return worker.Answer{Status: fileFailed, Data: s.redact([]byte(err.Error()))}, nil
	}
	return worker.Answer{Status: fileDone, Data: s.redact(data)}, nil
}

func (s *Session) permitFile(asked fileRequest, path string) error {
	i := slices.IndexFunc(s.Grant.Access.Folders, func(f manifest.Folder) bool { return f.Name == asked.Folder })
	changes := asked.Op == "write" || asked.Op == "remove"
	switch {
	case !changes && asked.Op != "read" && asked.Op != "list":
		return errors.New("the operations are read, list, write and remove")
	case i < 0:
		return errors.New("it was granted no such folder")
	case changes && !s.Grant.Access.Folders[i].Write:
		return errors.New("the folder was granted for reading")
	case changes && !s.Acting:
		return errors.New(onlyActing)
	case !filepath.IsLocal(path):
		return errors.New("the path leaves the folder")
	}
	if s.checked[asked.Folder] {
		return nil
	}
	// The folder may have been replaced with a link since it was granted.
	granted := s.Grant.Places[asked.Folder]
	if now, err := cleanFolder(s.Home, granted); err != nil || now != granted {
		return cmp.Or(err, fmt.Errorf("%s now leads to %s", granted, now))
	}
	if s.checked == nil {
		s.checked = map[string]bool{}
	}
	s.checked[asked.Folder] = true
	return nil
}

// readFile checks the type first, since opening a pipe or a device could block for ever.
func readFile(root *os.Root, path string) ([]byte, error) {
	if info, err := root.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, fmt.Errorf("%s is not a regular file", path))
	}
	file, err := root.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := readAtMost(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

func list(root *os.Root, path string) ([]byte, error) {
	if info, err := root.Stat(path); err != nil || !info.IsDir() {
		return nil, cmp.Or(err, fmt.Errorf("%s is not a folder", path))
	}
	found, err := fs.ReadDir(root.FS(), filepath.ToSlash(path))
	if err != nil {
		return nil, err
	}
	entries := make([]fileEntry, len(found))
	for i, entry := range found {
		entries[i] = fileEntry{Name: entry.Name(), Dir: entry.IsDir()}
	}
	return json.Marshal(entries)
}

func (s *Session) change(root *os.Root, op, path string, data []byte) error {
	mode := fs.FileMode(0o644)
	info, err := root.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && op == "write":
		info = nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", path)
	default:
		// The plugin was shown the file without its secrets, and would lose them.
		if old, err := readFile(root, path); err != nil && op == "write" {
			return err
		} else if !bytes.Equal(s.redact(old), old) {
			return fmt.Errorf("%s holds one of Ancient's secrets, so a plugin may not rewrite or remove it", path)
		}
		if mode = info.Mode().Perm(); mode&0o200 == 0 {
			return fmt.Errorf("%s is read-only", path)
		}
	}
	if op == "remove" {
		err = root.Remove(path)
	} else {
		err = replace(root, path, data, mode, info != nil)
	}
	if err != nil {
		return err
	}
	s.Effects = true
	return home.SyncDir(filepath.Join(root.Name(), filepath.Dir(path)))
}

// replace leaves the file wholly old or wholly new. With exact, the umask does
// not narrow its mode.
func replace(root *os.Root, path string, data []byte, mode fs.FileMode, exact bool) error {
	if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), ".ancient-"+rand.Text())
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if exact {
		_ = file.Chmod(mode) // some mounts have no modes
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = root.Rename(temporary, path)
	}
	if err != nil {
		return errors.Join(err, root.Remove(temporary))
	}
	return nil
}
