package zeus

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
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

// Keys sign and verify a home's checkpoints.
type Keys struct {
	note.Verifier
	signer note.Signer
	secret string
	public string
}

// LoadKeys reads the home's keys, or makes them for a home that has no checkpoint.
func LoadKeys(h home.Home) (*Keys, error) {
	secret, err := os.ReadFile(h.SigningKey())
	if _, statErr := os.Stat(h.Checkpoint()); errors.Is(err, fs.ErrNotExist) && statErr != nil {
		secret, err = createKeys(h)
	}
	if err != nil {
		return nil, fmt.Errorf("read the evidence key: %w", err)
	}
	keys := &Keys{secret: strings.TrimSpace(string(secret))}
	if keys.signer, err = note.NewSigner(keys.secret); err != nil {
		return nil, fmt.Errorf("%s: %w", h.SigningKey(), err)
	}
	keys.Verifier, err = ReadVerifier(h.PublicKey())
	return keys, err
}

func createKeys(h home.Home) ([]byte, error) {
	secret, public, err := note.GenerateKey(rand.Reader, origin)
	if err != nil {
		return nil, err
	}
	// The secret goes last: its presence means that both were written.
	if err := home.WriteFile(h.PublicKey(), []byte(public+"\n")); err != nil {
		return nil, err
	}
	return []byte(secret), home.WriteFile(h.SigningKey(), []byte(secret+"\n"))
}

// ReadVerifier reads a public key from a file.
func ReadVerifier(path string) (note.Verifier, error) {
	public, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the evidence's public key: %w", err)
	}
	verifier, err := note.NewVerifier(strings.TrimSpace(string(public)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return verifier, nil
}

// Derive returns a key for another purpose, which lasts as long as the home.
func (k *Keys) Derive(purpose string) []byte { return digest([]byte(purpose+"\n"), []byte(k.secret)) }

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
