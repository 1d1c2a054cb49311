package evidence

import (
	"archive/zip"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// The files of an export, beside its modules.
const (
	statementFile  = "statement"
	checkpointFile = "checkpoint"
	recordsFile    = "records.jsonl"
)

// statementHead is the first line of a statement, which no checkpoint has.
const statementHead = "ancient-export 1\n"

// Statement is the home's signed statement that an export holds all that its scope
// covers in the log's first Size records. Proofs alone cannot show what is absent.
type Statement struct {
	Scope Scope     `json:"scope"`
	At    time.Time `json:"at"`
	Size  int64     `json:"size"`
	Root  tlog.Hash `json:"root"`
	// Records is how many lines the file of records has, and Digest its SHA-256.
	Records int64  `json:"records"`
	Digest  string `json:"digest"`
	// Modules are the hashes of those included; Lacking, of those that the home no longer had.
	Modules []string `json:"modules,omitempty"`
	Lacking []string `json:"lacking,omitempty"`
}

// proved is one line of the file of records.
type proved struct {
	zeus.Record
	Proof tlog.RecordProof `json:"proof"`
}

func moduleFile(hash string) string { return "modules/" + hash + ".wasm" }

// Export writes the evidence of a scope to a new file, if the home's log is intact.
func Export(ctx context.Context, h home.Home, scope Scope, file string, now time.Time) (Statement, error) {
	statement := Statement{Scope: scope, At: now.UTC().Truncate(time.Second)}
	if err := cmp.Or(Require(h), awaitCheckpoint(ctx, h)); err != nil {
		return statement, err
	}
	keys, err := zeus.SoundKeys(h)
	if err != nil {
		return statement, err
	}
	err = writeZip(file, func(archive *zip.Writer) error {
		return readSigned(h, func(from store.Reader, checkpoint zeus.Checkpoint) error {
			if _, err := audit(ctx, from, checkpoint); err != nil {
				return err
			}
			statement.Size, statement.Root = checkpoint.N, checkpoint.Hash
			modules, err := statement.addRecords(ctx, archive, from)
			if err != nil {
				return err
			}
			if err := statement.addModules(archive, h, modules); err != nil {
				return err
			}
			return errors.Join(addBytes(archive, checkpointFile, []byte(checkpoint.Note)), statement.add(archive, keys))
		})
	})
	return statement, err
}

// awaitCheckpoint returns once all that the log holds now is signed, which a server does within a second.
func awaitCheckpoint(ctx context.Context, h home.Home) error {
	var size int64
	err := Read(h, func(from store.Reader) error {
		return from.QueryRow("SELECT coalesce(max(n) + 1, 0) FROM log").Scan(&size)
	})
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(10 * time.Second); ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		_, absent := h.Server()
		if checkpoint, err := ReadCheckpoint(h); err != nil || checkpoint.N >= size {
			return err
		}
		if absent != nil || time.Now().After(deadline) {
			return errors.New("the latest records are not signed: check them with `ancient evidence verify`, then start Ancient, which signs them")
		}
	}
	return ctx.Err()
}

func (s *Statement) addRecords(ctx context.Context, archive *zip.Writer, from store.Reader) (modules []string, err error) {
	records, err := Select(from, s.Scope, s.Size)
	if err != nil {
		return nil, err
	}
	if s.Records = records.Len(); s.Records == 0 {
		return nil, errors.New("no record was written in that time")
	}
	entry, err := archive.Create(recordsFile)
	if err != nil {
		return nil, err
	}
	digest, hashes, ran := sha256.New(), cachedHashes(zeus.Hashes(from)), map[string]bool{}
	lines := json.NewEncoder(io.MultiWriter(entry, digest))
	err = Each(from, records, func(r *zeus.Record) error {
		for _, hash := range modulesOf(changeIn(r)) {
			ran[hash] = true
		}
		proof, err := tlog.ProveRecord(s.Size, r.Index, hashes)
		if err != nil {
			return err
		}
		return errors.Join(lines.Encode(proved{*r, proof}), ctx.Err())
	})
	s.Digest = hex.EncodeToString(digest.Sum(nil))
	return slices.Sorted(maps.Keys(ran)), err
}

// cachedHashes spares most reads, since neighbours' proofs share all but a few nodes.
func cachedHashes(stored tlog.HashReader) tlog.HashReader {
	const most = 1 << 14
	known := map[int64]tlog.Hash{}
	return tlog.HashReaderFunc(func(indexes []int64) ([]tlog.Hash, error) {
		if len(known) > most {
			clear(known)
		}
		hashes := make([]tlog.Hash, len(indexes))
		for i, index := range indexes {
			if _, ok := known[index]; !ok {
				read, err := stored.ReadHashes(indexes[i : i+1])
				if err != nil {
					return nil, err
				}
				known[index] = read[0]
			}
			hashes[i] = known[index]
		}
		return hashes, nil
	})
}

func (s *Statement) addModules(archive *zip.Writer, h home.Home, hashes []string) error {
	for _, hash := range hashes {
		module, err := homeModule(h, hash)
		if err != nil {
			s.Lacking = append(s.Lacking, hash)
			continue
		}
		if err := addBytes(archive, moduleFile(hash), module); err != nil {
			return err
		}
		s.Modules = append(s.Modules, hash)
	}
	return nil
}

func homeModule(h home.Home, hash string) ([]byte, error) {
	module, err := os.ReadFile(filepath.Join(h.Modules(), filepath.Base(hash)+".wasm"))
	if err != nil || action.Hash(module) != hash {
		return nil, fmt.Errorf("the home no longer has the module %.12s", hash)
	}
	return module, nil
}

func (s *Statement) add(archive *zip.Writer, keys *zeus.Keys) error {
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	signed, err := keys.SignText(statementHead + string(text) + "\n")
	if err != nil {
		return err
	}
	return addBytes(archive, statementFile, signed)
}
