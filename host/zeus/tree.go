package zeus

import (
	"database/sql"
	"errors"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/store"
)

// Frontier is the right edge of the tree: all that is needed to append to it
// and to compute its root. The zero value is the empty tree.
type Frontier struct {
	size  int64
	peaks [63]tlog.Hash // by level; set where size has that bit
}

// Size returns the number of records.
func (f *Frontier) Size() int64 { return f.size }

// Add appends a leaf, and appends to stored the nodes that it completes, lowest first.
func (f *Frontier) Add(leaf, stored []byte) []byte {
	hash, level := tlog.RecordHash(leaf), 0
	stored = append(stored, hash[:]...)
	for ; f.size>>level&1 == 1; level++ {
		hash = tlog.NodeHash(f.peaks[level], hash)
		stored = append(stored, hash[:]...)
	}
	f.peaks[level] = hash
	f.size++
	return stored
}

// Tree returns the size and the root.
func (f *Frontier) Tree() tlog.Tree {
	root, _ := tlog.TreeHash(f.size, tlog.HashReaderFunc(f.readPeaks)) // which cannot fail
	return tlog.Tree{N: f.size, Hash: root}
}

func (f *Frontier) readPeaks(indexes []int64) ([]tlog.Hash, error) {
	hashes := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		level, _ := tlog.SplitStoredHashIndex(index)
		hashes[i] = f.peaks[level]
	}
	return hashes, nil
}

func readFrontier(from store.Reader) (f Frontier, err error) {
	if err := from.QueryRow("SELECT coalesce(max(n) + 1, 0) FROM log").Scan(&f.size); err != nil {
		return f, store.Unavailable(err)
	}
	for level := range bits.Len64(uint64(max(f.size, 0))) {
		if f.size>>level&1 == 1 && err == nil {
			f.peaks[level], err = readNode(from, level, f.size>>level-1)
		}
	}
	return f, err
}

// Hashes reads the stored tree, for proofs.
func Hashes(from store.Reader) tlog.HashReader {
	return tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, err error) {
		hashes = make([]tlog.Hash, len(indexes))
		for i, index := range indexes {
			level, n := tlog.SplitStoredHashIndex(index)
			if hashes[i], err = readNode(from, level, n); err != nil {
				return nil, err
			}
		}
		return hashes, nil
	})
}

// readNode finds a node in the row of the record that completed it.
func readNode(from store.Reader, level int, n int64) (hash tlog.Hash, err error) {
	var stored []byte
	record := (n+1)<<level - 1
	err = from.QueryRow("SELECT hashes FROM log WHERE n = ?", record).Scan(&stored)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return hash, store.Unavailable(err)
	}
	if len(stored) < (level+1)*tlog.HashSize {
		return hash, Breakf("record %d is missing or damaged", record)
	}
	return tlog.Hash(stored[level*tlog.HashSize:]), nil
}
