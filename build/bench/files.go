package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
)

// slowRounds is how often a job of a second or more is repeated.
func (b *bench) slowRounds() int { return min(b.rounds, 3) }

// newWorkspace returns a new host, and its operator.
func (b *bench) newWorkspace() (*host, *client, error) {
	h, err := b.newHost("")
	if err != nil {
		return nil, nil, err
	}
	c, err := h.connect()
	return h, c, err
}

// fill makes a folder of the workspace with n files of about that size.
func (h *host) fill(folder string, n, bytes int) error {
	dir := filepath.Join(h.home.Workspace(), folder)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for i := range n {
		text := readArguments{fmt.Sprintf("entry-%d-", i), bytes}.text()
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("note%d.txt", i)), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// doAndUndo returns the measures of an action, and of its undo. Each runs from the request to the end.
func (c *client) doAndUndo(request protocol.Request) (do, takeBack func() (figure, error)) {
	var done *card.Action
	do = once(func() (err error) {
		done, err = c.perform(request)
		return err
	})
	return do, once(func() error { return c.cycle(undo(done.ID)) })
}

func (b *bench) largeFile() error {
	h, c, err := b.newWorkspace()
	if err != nil {
		return err
	}
	path := filepath.Join(h.home.Workspace(), "film.mkv")
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	b.later(func() { _ = file.Close() }) // it has been synced
	_, err = io.CopyN(file, rand.NewChaCha8([32]byte{}), b.fileBytes)
	if err := errors.Join(err, file.Sync()); err != nil {
		return err
	}
	hash := once(func() error {
		_, err := io.Copy(sha256.New(), io.NewSectionReader(file, 0, b.fileBytes))
		return err
	})
	move, moveBack := c.doAndUndo(invoke("files_move", `{"from":"film.mkv","to":"moved.mkv"}`))
	remove, restore := c.doAndUndo(invoke("files_delete", `{"path":"film.mkv"}`))
	figures, err := medians(b.slowRounds(), hash, move, moveBack, remove, restore)
	if err != nil {
		return err
	}
	const peer = "hashing it once"
	size := humanize.IBytes(uint64(b.fileBytes))
	b.add(
		line{"Request, approve and move a file of " + size, figures[1], peer, figures[0], atMost(0.1)},
		line{"Request, approve and delete it", figures[3], peer, figures[0], atMost(0.1)},
	)
	return nil
}

func (b *bench) moves() error {
	var each [2][2]figure // by size, then direction
	for i, n := range []int{b.steps, b.steps / 10} {
		h, c, err := b.newWorkspace()
		if err == nil {
			err = errors.Join(h.fill("inbox", n, 100), h.fill("sorted", 0, 0))
		}
		if err != nil {
			return err
		}
		inbox, sorted := filepath.Join(h.home.Workspace(), "inbox"), filepath.Join(h.home.Workspace(), "sorted")
		move, moveBack := c.doAndUndo(invoke("files_move", `{"from":"inbox","matching":"*.txt","to":"sorted/"}`))
		figures, err := medians(b.slowRounds(),
			once(func() error { return renameAll(inbox, sorted, true) }),
			once(func() error { return renameAll(sorted, inbox, false) }),
			move, moveBack)
		if err != nil {
			return err
		}
		const peer = "bare renames, syncing both folders"
		job := "Plan, approve and run " + count(n) + " moves"
		b.add(
			line{job, figures[2], peer, figures[0], atMost(3)},
			line{job: job, ours: figures[2], peer: "bare renames, syncing one folder", theirs: figures[1]},
			line{"Plan, approve and run their undo", figures[3], peer, figures[0], atMost(3)},
		)
		each[i] = [2]figure{figures[2].each(n), figures[3].each(n)}
	}
	for direction, job := range []string{"A move among ", "A move's undo among "} {
		b.add(line{job: job + count(b.steps), ours: each[0][direction], peer: "among " + count(b.steps/10), theirs: each[1][direction]})
	}
	return nil
}

// renameAll is the least that moves a folder's files one by one. A rename is
// durable on every file system only when both folders have been synced.
func renameAll(from, to string, syncBoth bool) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := os.Open(to)
	if err != nil {
		return err
	}
	defer func() { _ = target.Close() }()
	names, err := source.Readdirnames(0)
	for i := 0; i < len(names) && err == nil; i++ {
		err = errors.Join(os.Rename(filepath.Join(from, names[i]), filepath.Join(to, names[i])), target.Sync())
		if err == nil && syncBoth {
			err = source.Sync()
		}
	}
	return err
}

// addAtTwoSizes adds a line for each figure of a measure, at a size and at a tenth of it.
func (b *bench) addAtTwoSizes(size int, measure func(*host, *client, int) ([]figure, error), jobFormats ...string) error {
	var figures [2][]figure
	for i, n := range []int{size, size / 10} {
		h, c, err := b.newWorkspace()
		if err != nil {
			return err
		}
		if figures[i], err = measure(h, c, n); err != nil {
			return err
		}
	}
	for i, format := range jobFormats {
		b.add(line{job: fmt.Sprintf(format, count(size)), ours: figures[0][i], peer: "at " + count(size/10), theirs: figures[1][i]})
	}
	return nil
}

func (b *bench) draft() error {
	return b.addAtTwoSizes(b.steps, func(_ *host, c *client, n int) ([]figure, error) {
		if _, err := c.request(protocol.Request{Type: protocol.TypeOpenDraft, Objective: "Write notes"}); err != nil {
			return nil, err
		}
		add := once(func() error {
			for i := range n {
				if _, err := c.request(invoke("files_write", `{"path":"notes/%d.txt","content":"note %[1]d"}`, i)); err != nil {
					return err
				}
			}
			return nil
		})
		read := func() (figure, error) {
			return median(b.period/10, func() error {
				_, err := c.complete(invoke("files_read", `{"path":"notes/%d.txt"}`, nextNumber()%int64(n)))
				return err
			})
		}
		submit := once(func() error {
			_, err := c.open(protocol.Request{Type: protocol.TypeSubmitDraft})
			return err
		})
		figures, err := medians(1, add, read, submit)
		if err == nil {
			figures[0] = figures[0].each(n)
		}
		return figures, err
	}, "A write that joins a draft, the mean of %s", "A read through a draft of %s writes", "Submit a draft of %s writes, to its review")
}

func (b *bench) search() error {
	return b.addAtTwoSizes(b.files, func(h *host, c *client, n int) ([]figure, error) {
		if err := h.fill("notes", n, 4000); err != nil {
			return nil, err
		}
		return medians(b.rounds, once(func() error {
			i := nextNumber() % int64(n)
			found, err := c.complete(invoke("files_search", `{"query":"entry-%d-"}`, i))
			if err == nil && !strings.Contains(found.Result, fmt.Sprintf("note%d.txt", i)) {
				return fmt.Errorf("a search for entry %d found %.300q", i, found.Result)
			}
			return err
		}))
	}, "Search the text of %s files of 4 kB")
}

func (b *bench) trash() error {
	return b.addAtTwoSizes(b.steps, func(h *host, c *client, n int) ([]figure, error) {
		if err := h.fill("old", n, 100); err != nil {
			return nil, err
		}
		return medians(1,
			once(func() error { return c.cycle(invoke("files_delete", `{"path":"old","matching":"*.txt"}`)) }),
			once(func() error {
				_, err := h.command("trash", "empty", "--yes")
				return err
			}))
	}, "Plan, approve and run %s deletes", "`ancient trash empty` of those %s")
}
