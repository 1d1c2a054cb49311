package evidence

import (
	"archive/zip"
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// The limits on what is read from an export, which may come from anyone.
const (
	maxNote   = 1 << 20
	maxModule = 128 << 20
	maxLine   = 256 << 20
)

// Bundle is an export that has been verified. It needs no home.
type Bundle struct {
	Statement
	// Actions are in the order in which they began.
	Actions []History `json:"actions"`
	Pruned  int64     `json:"pruned"`

	archive *zip.Reader
}

// History is one action's unbroken chain of records in an export.
type History struct {
	ID      string `json:"id"`
	Records int    `json:"records"`
	// Ended says that the last record is a final one, so that none can follow.
	// Otherwise only the statement vouches that none had at the time of the export.
	Ended bool `json:"ended"`
	// State is empty if the last record was pruned.
	State   card.State `json:"state,omitempty"`
	Summary string     `json:"summary"`

	last int64
}

// OpenBundle verifies an export against a home's public key.
func OpenBundle(archive *zip.Reader, key note.Verifier) (*Bundle, error) {
	b := &Bundle{archive: archive}
	if err := b.readStatement(key); err != nil {
		return nil, err
	}
	expected := map[string]bool{statementFile: true, checkpointFile: true, recordsFile: true}
	for _, hash := range b.Modules {
		if _, err := b.Module(hash); err != nil {
			return nil, err
		}
		expected[moduleFile(hash)] = true
	}
	for _, file := range archive.File {
		if !expected[file.Name] && file.Name != "modules/" {
			return nil, fmt.Errorf("%q was added to it", file.Name)
		}
		delete(expected, file.Name)
	}
	places := map[string]int{}
	if err := b.Each(func(r *zeus.Record) error { return b.follow(r, places) }); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Bundle) readStatement(key note.Verifier) error {
	signed, err := readEntry(b.archive, statementFile, maxNote)
	if err != nil {
		return err
	}
	opened, err := note.Open(signed, note.VerifierList(key))
	if err != nil {
		return errors.New("its statement is not signed by this key")
	}
	text, ok := strings.CutPrefix(opened.Text, statementHead)
	if !ok || json.Unmarshal([]byte(text), &b.Statement) != nil {
		return errors.New("its statement is not in a format that this release reads")
	}
	if signed, err = readEntry(b.archive, checkpointFile, maxNote); err != nil {
		return err
	}
	if checkpoint, err := zeus.OpenCheckpoint(string(signed), key); err != nil || checkpoint.Tree != (tlog.Tree{N: b.Size, Hash: b.Root}) {
		return errors.New("its checkpoint is not the one that its statement names")
	}
	return nil
}

// follow extends the chain of the record's action, which must have no gap.
func (b *Bundle) follow(r *zeus.Record, places map[string]int) error {
	if r.Payload == nil {
		b.Pruned++
	}
	if len(r.Seal) == 0 {
		return nil
	}
	if _, known := places[r.Subject]; !known {
		places[r.Subject] = len(b.Actions)
		b.Actions = append(b.Actions, History{ID: r.Subject, last: zeus.None})
	}
	h := &b.Actions[places[r.Subject]]
	if r.Prev != h.last {
		return fmt.Errorf("record %d of %s is missing", r.Prev, r.Subject)
	}
	var payload struct {
		Summary string
		Action  struct{ State card.State }
	}
	if json.Unmarshal(r.Payload, &payload) != nil {
		payload.Summary = r.Summary()
	}
	h.last, h.Records, h.Summary, h.State = r.Index, h.Records+1, payload.Summary, payload.Action.State
	h.Ended = r.Kind == ledger.Ended || r.Kind == ledger.Salvaged || h.State != "" && !h.State.Open()
	return nil
}

// Each calls visit for each record, in order, once its proof has been checked.
func (b *Bundle) Each(visit func(*zeus.Record) error) error {
	file, err := b.archive.Open(recordsFile)
	if err != nil {
		return errors.New(recordsFile + " is missing")
	}
	defer func() { _ = file.Close() }() // it wrote nothing
	digest := sha256.New()
	lines := bufio.NewScanner(io.TeeReader(file, digest))
	lines.Buffer(nil, maxLine)
	for number, last := 1, int64(-1); lines.Scan(); number++ {
		var p proved
		if json.Unmarshal(lines.Bytes(), &p) != nil {
			return fmt.Errorf("line %d of %s is not a record", number, recordsFile)
		}
		if p.Index <= last || p.Index >= b.Size ||
			tlog.CheckRecord(p.Proof, b.Size, b.Root, p.Index, tlog.RecordHash(p.Leaf(nil))) != nil {
			return fmt.Errorf("record %d was edited or moved", p.Index)
		}
		if last = p.Index; p.CheckPayload() != nil {
			return fmt.Errorf("the content of record %d was edited", p.Index)
		}
		if err := visit(&p.Record); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s cannot be read (%w)", recordsFile, err)
	}
	if hex.EncodeToString(digest.Sum(nil)) != b.Digest {
		return errors.New("records or their content were taken out of it, or put in")
	}
	return nil
}

// Module returns a module that ran.
func (b *Bundle) Module(hash string) ([]byte, error) {
	if !slices.Contains(b.Modules, hash) {
		return nil, fmt.Errorf("the export does not have the module %.12s", hash)
	}
	module, err := readEntry(b.archive, moduleFile(hash), maxModule)
	if err == nil && action.Hash(module) != hash {
		err = fmt.Errorf("the module %.12s was edited", hash)
	}
	return module, err
}
