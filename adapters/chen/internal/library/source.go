package library

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// programMagic begins Windows, Linux and macOS programs, shortcuts and scripts.
var programMagic = []string{"MZ", "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "L\x00\x00\x00\x01\x14\x02\x00", "#!/"}

// Source is a downloaded video, open for reading only.
type Source struct {
	file *os.File
	info fs.FileInfo
}

// OpenSource opens a regular file that lies within the downloads folder.
func OpenSource(downloads, name string) (*Source, error) {
	root, err := os.OpenRoot(downloads)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	name = filepath.FromSlash(name)
	info, err := root.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	return &Source{file, info}, nil
}

// Close releases the file.
func (s *Source) Close() { _ = s.file.Close() }

// Size returns the file's length when it was opened.
func (s *Source) Size() int64 { return s.info.Size() }

// IsProgram reports whether the file begins as a program does, whatever its name.
func (s *Source) IsProgram() bool {
	head := make([]byte, 8)
	n, _ := s.file.ReadAt(head, 0) // a failure to read shows when it is promoted
	return slices.ContainsFunc(programMagic, func(magic string) bool { return bytes.HasPrefix(head[:n], []byte(magic)) })
}

// Holding is what stands at a name in the library.
type Holding int

// The holdings.
const (
	Nothing Holding = iota
	// Linked is the source itself, under a second name.
	Linked
	// Copied has the source's bytes.
	Copied
	// Other is anything else.
	Other
)

// Holding compares what stands at name with the source.
func (l Library) Holding(ctx context.Context, name string, source *Source) (Holding, error) {
	root, err := l.open()
	if err != nil {
		return Other, err
	}
	defer func() { _ = root.Close() }()
	return holding(ctx, root, name, source)
}

func holding(ctx context.Context, root *os.Root, name string, source *Source) (Holding, error) {
	info, err := root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Nothing, nil
	case err != nil:
		return Other, unreadable(err)
	case os.SameFile(info, source.info):
		return Linked, nil
	case !info.Mode().IsRegular() || info.Size() != source.Size():
		return Other, nil
	}
	file, err := root.Open(name)
	if err != nil {
		return Other, unreadable(err)
	}
	defer func() { _ = file.Close() }()
	if same, err := equal(ctx, file, source.file, source.Size()); err != nil || !same {
		return Other, err
	}
	return Copied, nil
}

// chunk is how much is read between looks at the context.
const chunk = 1 << 20

func equal(ctx context.Context, a, b io.ReaderAt, size int64) (bool, error) {
	left, right := make([]byte, chunk), make([]byte, chunk)
	for offset := int64(0); offset < size; offset += chunk {
		n := min(chunk, size-offset)
		_, errLeft := a.ReadAt(left[:n], offset)
		_, errRight := b.ReadAt(right[:n], offset)
		if err := errors.Join(ctx.Err(), errLeft, errRight); err != nil || !bytes.Equal(left[:n], right[:n]) {
			return false, err
		}
	}
	return true, nil
}
