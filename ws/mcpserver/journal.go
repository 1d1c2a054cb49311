package mcpserver

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// maxCalls bounds the calls that are remembered; the oldest go first.
	maxCalls = 10_000
	// rewriteAfter is how many lines are appended before the file is compacted.
	rewriteAfter = 2 * maxCalls
)

// journal keeps calls across a restart, a line for each change:
//
//	open KEY DIGEST SECONDS ACTION
//	done KEY
//
// It holds no arguments and no authority. Lines are written before the action
// is requested and are not synced, so they outlast the process but perhaps not
// a power cut; the retry of a gated call then opens a review of its own.
type journal struct {
	path  string
	file  *os.File
	lines int
}

func (c *call) line(open bool) []byte {
	if !open {
		return fmt.Appendf(nil, "done %s\n", c.key)
	}
	return fmt.Appendf(nil, "open %s %s %d %s\n", c.key, c.digest, c.made.Unix(), c.action)
}

// readJournal returns the calls that are still open, without any line that a crash cut short.
func readJournal(data string) map[string]*call {
	open := map[string]*call{}
	for line := range strings.Lines(data) {
		line, whole := strings.CutSuffix(line, "\n")
		switch fields := strings.Split(line, " "); {
		case whole && len(fields) == 2 && fields[0] == "done":
			delete(open, fields[1])
		case whole && len(fields) == 5 && fields[0] == "open":
			if seconds, err := strconv.ParseInt(fields[3], 10, 64); err == nil {
				open[fields[1]] = &call{key: fields[1], digest: fields[2], made: time.Unix(seconds, 0), action: fields[4]}
			}
		}
	}
	return open
}

func (all *calls) open(path string) error {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, c := range slices.SortedFunc(maps.Values(readJournal(string(data))), byAge) {
		all.insert(c)
	}
	// The first call rewrites the file, which keeps that work out of start-up.
	all.journal = journal{path: path, lines: rewriteAfter}
	return nil
}

func byAge(a, b *call) int { return a.made.Compare(b.made) }

// record makes the file agree with a change that has been made in memory.
func (all *calls) record(c *call, open bool) (err error) {
	j := &all.journal
	if j.lines++; j.lines > rewriteAfter {
		err = all.rewrite()
	} else if j.file != nil {
		_, err = j.file.Write(c.line(open))
	}
	if err != nil {
		j.lines = rewriteAfter // the file may be wrong, so the next change replaces it
	}
	return err
}

// note is record for a change that stands whether or not it can be written.
func (all *calls) note(c *call, open bool) {
	if err := all.record(c, open); err != nil {
		slog.Warn("the state of an MCP call could not be recorded", "error", err)
	}
}

func (all *calls) rewrite() (err error) {
	kept := slices.Concat(slices.Collect(maps.Values(all.byDigest))...)
	slices.SortFunc(kept, byAge)
	var lines bytes.Buffer
	for i, c := range kept {
		if i < len(kept)-maxCalls {
			all.remove(c)
		} else {
			lines.Write(c.line(true))
		}
	}
	j := &all.journal
	j.release()
	if j.lines = 0; j.path == "" {
		return nil
	}
	if err := os.WriteFile(j.path+".new", lines.Bytes(), 0o600); err != nil {
		return err
	}
	if err := os.Rename(j.path+".new", j.path); err != nil {
		return err
	}
	j.file, err = os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND, 0o600)
	return err
}

func (j *journal) release() {
	if j.file != nil {
		_ = j.file.Close() // every write has been checked
		j.file = nil
	}
}

func (all *calls) close() {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.journal.release()
	all.journal.path = ""
}
