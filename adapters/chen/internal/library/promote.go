package library

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/ancientos/ancient/adapters/files"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// Promotion puts one video into the library.
type Promotion struct {
	Source *Source
	// Name is the final path, and Job tells this promotion's partial file from others.
	Name, Job        string
	MayLink, MayCopy bool
	// Progress reports on a copy.
	Progress func(percent int)
}

// partial names the unfinished file. It is hidden and has no video's extension, so that no scanner takes it up.
func (p Promotion) partial() string { return "." + p.Job + ".partial" }

// Unfinished reports whether an interrupted promotion has left its partial file.
func (l Library) Unfinished(p Promotion) bool {
	_, err := os.Lstat(l.Path(path.Join(path.Dir(p.Name), p.partial())))
	return err == nil
}

// Promote gives the final name to a whole file or to nothing, and never
// replaces a file: finding another there is adapter.ErrDrift. The result is
// durable on return, the source is unchanged, and repeating it is harmless.
func (l Library) Promote(ctx context.Context, p Promotion) (Holding, error) {
	folder, err := l.makeFolder(path.Dir(p.Name))
	if err != nil {
		return Nothing, err
	}
	defer func() { _ = folder.Close() }()
	// A partial file may be a link to the source, so it is removed, never truncated.
	_ = folder.Remove(p.partial())
	defer func() { _ = folder.Remove(p.partial()) }()

	name := path.Base(p.Name)
	switch held, err := holding(ctx, folder, name, p.Source); {
	case err != nil:
		return Nothing, err
	case held == Other:
		return Other, adapter.ErrDrift
	case held != Nothing:
		return held, nil
	}
	if err := p.writePartial(ctx, folder); err != nil {
		return Nothing, err
	}
	held, err := holding(ctx, folder, p.partial(), p.Source)
	if err != nil {
		return Nothing, err
	}
	if held != Linked && held != Copied {
		return Nothing, errors.New("the new file differs from the download, so it was discarded")
	}
	if err := files.Publish(folder, p.partial(), name); errors.Is(err, fs.ErrExist) {
		return Other, adapter.ErrDrift
	} else if err != nil {
		return Nothing, unwritable(err)
	}
	l.syncFolders(p.Name)
	return held, nil
}

func (l Library) makeFolder(name string) (*os.Root, error) {
	root, err := l.open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	if err := root.MkdirAll(name, 0o775); err != nil {
		return nil, unwritable(err)
	}
	return root.OpenRoot(name)
}

func (p Promotion) writePartial(ctx context.Context, folder *os.Root) error {
	if p.MayLink {
		err := os.Link(p.Source.file.Name(), filepath.Join(folder.Name(), p.partial()))
		if err == nil {
			_ = p.Source.file.Sync() // Windows cannot sync a file that is open for reading
			return nil
		}
		if !p.MayCopy {
			return adapter.Lacks(card.NeedsTarget, "the download cannot be hard-linked into the library: %v", errors.Unwrap(err)).
				Remedy(`Put both folders on one mount, or set promote = "link_or_copy" under [chen] in ancient.toml. ` +
					"Then ask again: the download is kept.")
		}
	}
	partial, err := folder.OpenFile(p.partial(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o664)
	if err != nil {
		return unwritable(err)
	}
	err = errors.Join(p.copyTo(ctx, partial), partial.Close())
	if err != nil && ctx.Err() == nil {
		return unwritable(err)
	}
	return ctx.Err()
}

func (p Promotion) copyTo(ctx context.Context, partial *os.File) error {
	const stride = 16 * chunk
	size := p.Source.Size()
	for done := int64(0); done < size; done += stride {
		p.Progress(int(100 * done / size))
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := io.CopyN(partial, p.Source.file, min(stride, size-done)); err != nil {
			return fmt.Errorf("copying the download: %w", err)
		}
	}
	return partial.Sync()
}

// syncFolders makes the new names durable, where the file system can.
func (l Library) syncFolders(name string) {
	for name != "." {
		name = path.Dir(name)
		if folder, err := os.Open(l.Path(name)); err == nil {
			_ = folder.Sync()
			_ = folder.Close()
		}
	}
}

func unwritable(err error) error {
	return adapter.Lacks(card.NeedsTarget, "the library cannot be written: %v", err).
		Remedy("Make room there, or let Ancient's user write to it. Then ask again: the download is kept.")
}
