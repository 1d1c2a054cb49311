package evidence

import (
	"archive/zip"
	"compress/flate"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ancientos/ancient/host/home"
)

// writeZip makes a new archive at path, readable by its owner alone. It appears
// whole and durable, or not at all.
func writeZip(path string, fill func(*zip.Writer) error) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists already: name a new file", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", path, errors.Unwrap(err))
	}
	archive := zip.NewWriter(file)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	if err = fill(archive); err == nil {
		err = errors.Join(archive.Close(), file.Sync())
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return home.SyncDir(filepath.Dir(path))
}

func addBytes(archive *zip.Writer, name string, data []byte) error {
	entry, err := archive.Create(name)
	if err == nil {
		_, err = entry.Write(data)
	}
	return err
}

func addFile(archive *zip.Writer, name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it wrote nothing
	info, err := file.Stat()
	if err != nil {
		return err
	}
	entry, err := createEntry(archive, name, info)
	if err == nil {
		_, err = io.Copy(entry, file)
	}
	return err
}

func addLink(archive *zip.Writer, name, path string, info fs.FileInfo) error {
	target, err := os.Readlink(path)
	if err != nil {
		return err
	}
	entry, err := createEntry(archive, name, info)
	if err == nil {
		_, err = io.WriteString(entry, target)
	}
	return err
}

func createEntry(archive *zip.Writer, name string, info fs.FileInfo) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime()}
	header.SetMode(info.Mode())
	return archive.CreateHeader(header)
}

// readEntry returns a file of an archive, unless it is larger than limit.
func readEntry(archive *zip.Reader, name string, limit int64) ([]byte, error) {
	info, err := fs.Stat(archive, name)
	if err != nil {
		return nil, fmt.Errorf("%s is missing", name)
	}
	if size := info.Size(); size < 0 || size > limit { // the reader holds an entry to its stated size
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	}
	return fs.ReadFile(archive, name)
}
