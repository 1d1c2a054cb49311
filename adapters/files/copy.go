package files

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/ancientos/ancient/adapters/files/trash"
)

// copy makes to a copy of from, which appears whole or not at all.
func (r *run) copy(from, to entry) error {
	unchanged, err := from.watch(r.ctx)
	if err != nil {
		return err
	}
	return r.stage(to, from.kind == kindFolder || from.size() > maxHashed, func(dir *os.Root, name string) error {
		if err := from.copyTo(r.ctx, dir, name); err != nil {
			return err
		}
		return unchanged()
	})
}

// watch returns a function that fails if e, or anything in it, has changed since e was looked at.
func (e entry) watch(ctx context.Context) (unchanged func() error, err error) {
	stamps := func(e entry) ([]byte, error) {
		hash := sha256.New()
		add := func(e entry) error {
			_, err := io.WriteString(hash, e.path+"\x00"+stamp(e.info))
			return err
		}
		err := errors.Join(add(e), e.walk(ctx, add))
		return hash.Sum(nil), err
	}
	before, err := stamps(e)
	return func() (err error) {
		if e.info, err = e.source.lstat(); err != nil {
			return err
		}
		now, err := stamps(e)
		if err == nil && !bytes.Equal(before, now) {
			err = errChanging
		}
		return err
	}, err
}

// copyTo writes a synced copy with e's mode, times and attributes and, as far as this user may, its owner.
func (e entry) copyTo(ctx context.Context, dir *os.Root, name string) error {
	switch e.kind {
	case kindSpecial:
		return e.special()
	case kindLink:
		target, err := e.linkTarget()
		if err == nil {
			err = dir.Symlink(target, name)
		}
		user, group := ownerOf(e.info)
		_ = dir.Lchown(name, user, group) // only root may give it away
		setLinkTimes(dir, name, e.info)
		return err
	}
	original, err := e.openOnDisk()
	if err != nil {
		return err
	}
	defer closeQuietly(original)
	var twin *os.File
	if e.kind == kindFolder {
		// A store is hidden from the copy, so a move between disks would destroy it.
		if names, _ := original.Readdirnames(0); slices.ContainsFunc(names, trash.IsStore) {
			return errReserved()
		}
		if err = e.copyChildren(ctx, dir, name); err == nil {
			twin, err = dir.Open(name)
		}
	} else {
		twin, err = copyBytes(ctx, original, dir, name)
	}
	if err != nil {
		return err
	}
	if err := inherit(twin, original, e.info, e.info.Mode()); err != nil {
		return errors.Join(err, twin.Close())
	}
	accessed, _ := timesOf(e.info)
	_ = dir.Chtimes(name, accessed, e.info.ModTime()) // some shares refuse; the content is what was approved
	if now, err := twin.Stat(); err == nil && trustsChangeTime(twin) {
		carry(e.info, now)
	}
	if e.kind == kindFolder {
		return syncOpened(twin, nil)
	}
	return errors.Join(twin.Sync(), twin.Close())
}

func (e entry) copyChildren(ctx context.Context, parent *os.Root, name string) error {
	children, err := e.all()
	if err != nil {
		return err
	}
	if err := parent.Mkdir(name, 0o700); err != nil {
		return err
	}
	dir, err := parent.OpenRoot(name)
	if err != nil {
		return err
	}
	defer closeQuietly(dir)
	for _, child := range children {
		if err := child.copyTo(ctx, dir, child.name()); err != nil {
			return err
		}
	}
	return nil
}

// copyBytes leaves the copying to the kernel, which clones where the disk can.
func copyBytes(ctx context.Context, original *os.File, dir *os.Root, name string) (*os.File, error) {
	const betweenCancellations = 64 << 20
	twin, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	for err == nil {
		if err = ctx.Err(); err == nil {
			_, err = io.CopyN(twin, original, betweenCancellations)
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, twin.Close())
	}
	return twin, nil
}

// inherit gives file this mode, and the owner and attributes of original. Where
// some of that cannot be had, it gives nobody more access than they had.
func inherit(file, original *os.File, info fs.FileInfo, mode fs.FileMode) error {
	const group, others = 0o070, 0o007
	// A disk without owners or permissions, such as exFAT, refuses to set any.
	if user, userGroup := ownerOf(info); user >= 0 && file.Chown(user, userGroup) != nil {
		if mode &^= fs.ModeSetuid; file.Chown(-1, userGroup) != nil {
			mode = mode&^(fs.ModeSetgid|group) | mode&(mode&others<<3)
		}
	}
	lostACL, err := copyAttributes(file, original)
	if err != nil {
		return err
	}
	if lostACL { // the group's bits were the ACL's mask, not the group's own rights
		mode &^= group
	}
	if err := file.Chmod(mode); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}
