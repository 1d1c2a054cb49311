package zeus_test

import (
	"fmt"
	"testing"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/zeus"
)

func TestTheFrontierBuildsTheSameTreeAsTlog(t *testing.T) {
	var frontier zeus.Frontier
	var stored []tlog.Hash
	read := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, index := range indexes {
			hashes = append(hashes, stored[index])
		}
		return hashes, nil
	})
	for n := range int64(300) {
		leaf := fmt.Append(nil, "leaf ", n)
		hashes, err := tlog.StoredHashes(n, leaf, read)
		if err != nil {
			t.Fatal(err)
		}
		stored = append(stored, hashes...)
		root, err := tlog.TreeHash(n+1, read)
		if ours := frontier.Add(leaf, nil); err != nil || len(ours) != len(hashes)*tlog.HashSize || frontier.Tree() != (tlog.Tree{N: n + 1, Hash: root}) {
			t.Fatalf("the trees differ at record %d (%v)", n, err)
		}
	}
}
