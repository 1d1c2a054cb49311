package zeus

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/home"
)

// origin is the first line of a checkpoint, and the name of the key.
const origin = "ancient-evidence"

// Checkpoint is a signed statement of the log's size and root.
type Checkpoint struct {
	tlog.Tree
	// Note is the signed text.
	Note string
}

// Sign returns the checkpoint of tree.
func (k *Keys) Sign(tree tlog.Tree) (Checkpoint, error) {
	text := fmt.Sprintf("%s\n%d\n%s\n", origin, tree.N, tree.Hash)
	signed, err := k.SignText(text)
	return Checkpoint{Tree: tree, Note: string(signed)}, err
}

// OpenCheckpoint verifies a checkpoint, also one that was pasted or mailed.
func OpenCheckpoint(text string, key note.Verifier) (c Checkpoint, err error) {
	c.Note = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) + "\n"
	opened, err := note.Open([]byte(c.Note), note.VerifierList(key))
	if err != nil {
		return c, Breakf("the checkpoint is not signed by this home's key (%v)", err)
	}
	lines := strings.Split(opened.Text, "\n")
	if len(lines) != 4 || lines[0] != origin {
		return c, Breakf("the signed text is not a checkpoint")
	}
	if c.N, err = strconv.ParseInt(lines[1], 10, 64); err == nil {
		c.Hash, err = tlog.ParseHash(lines[2])
	}
	return c, err
}

// ReadCheckpoint returns the checkpoint that the home keeps outside the store.
func ReadCheckpoint(h home.Home, key note.Verifier) (Checkpoint, error) {
	text, err := os.ReadFile(h.Checkpoint())
	if err != nil {
		return Checkpoint{}, Breakf("the checkpoint cannot be read (%v)", err)
	}
	return OpenCheckpoint(string(text), key)
}

// ProveFrom returns the latest checkpoint, with the proof that it extends a kept
// one. If it does not, the error is a *Break. That does not stop the log, since
// a recorded restore has the same effect.
func (l *Log) ProveFrom(text string) (latest Checkpoint, proof tlog.TreeProof, err error) {
	latest = *l.Checkpoint()
	kept, err := OpenCheckpoint(text, l.Keys)
	if err != nil || kept.N == 0 {
		return latest, nil, err
	}
	if err := Extends(l.db, latest.N, kept.Tree); err != nil {
		return latest, nil, err
	}
	proof, err = tlog.ProveTree(latest.N, kept.N, Hashes(l.db))
	return latest, proof, err
}
