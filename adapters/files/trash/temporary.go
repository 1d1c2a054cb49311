package trash

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// temporaries is the folder with a note of each temporary file in use.
const temporaries = "temporary"

// process is in the names of this process's temporary files.
var process = ".ancient-" + rand.Text()[:8]

// Temporary is a name for a file or folder that is being written or removed.
type Temporary struct {
	// Name is its name in the folder that it was reserved in.
	Name string
	// Note is the file that says where it is. Sync it and its folder before
	// writing much, or a power cut may leave the temporary file unknown.
	Note string
	path string
}

// Reserve returns a temporary name in folder. If the process dies before
// Release, RemoveAbandoned removes whatever has that name.
func (t *Trash) Reserve(folder string) (Temporary, error) {
	name := process + rand.Text()[:12] + ".tmp"
	tmp := Temporary{Name: name, Note: filepath.Join(t.dir, temporaries, name), path: filepath.Join(folder, name)}
	if _, err := t.Prepare("", temporaries); err != nil {
		return tmp, err
	}
	return tmp, os.WriteFile(tmp.Note, []byte(tmp.path), 0o600)
}

// Release removes whatever still has the temporary name.
func (tmp Temporary) Release() error {
	if err := RemoveTree(tmp.path); err != nil {
		return err
	}
	return os.Remove(tmp.Note)
}

// RemoveAbandoned removes the temporary files of other processes. Only the
// process that holds the home's lock may call it.
func (t *Trash) RemoveAbandoned() error {
	notes, err := os.ReadDir(filepath.Join(t.dir, temporaries))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, note := range notes {
		if !strings.HasPrefix(note.Name(), process) {
			err = errors.Join(err, removeAbandoned(filepath.Join(t.dir, temporaries, note.Name())))
		}
	}
	return err
}

func removeAbandoned(note string) error {
	path, err := os.ReadFile(note)
	if err != nil {
		return err
	}
	if filepath.Base(string(path)) != filepath.Base(note) { // cut short, so nothing was written yet
		return os.Remove(note)
	}
	if _, err := os.Stat(filepath.Dir(string(path))); err != nil {
		return nil // its disk may come back
	}
	return Temporary{Note: note, path: string(path)}.Release()
}
