package store_test

import (
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/ancientos/ancient/host/store"
)

func TestEachCallerLearnsTheFateOfItsOwnBatch(t *testing.T) {
	const callers = 2000
	var failed, seen [callers]bool
	group := store.Group[int]{Commit: func(batch []int) error {
		fails := slices.ContainsFunc(batch, func(item int) bool { return item%97 == 0 })
		for _, item := range batch {
			if seen[item] {
				t.Errorf("%d was committed twice", item)
			}
			seen[item], failed[item] = true, fails
		}
		if fails {
			return errors.New("failed")
		}
		return nil
	}}
	var wg sync.WaitGroup
	for item := range callers {
		wg.Go(func() {
			if err := group.Do(item); !seen[item] || (err != nil) != failed[item] {
				t.Errorf("%d returned %v", item, err)
			}
		})
	}
	wg.Wait()
}

func TestAPanicInACommitDoesNotStopLaterOnes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	if err := store.Create(path); err != nil {
		t.Fatal(err)
	}
	db, err := store.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	group := store.Group[bool]{Commit: func(panics []bool) error {
		return db.Transact(func(tx *store.Tx) error {
			err := tx.Exec("INSERT INTO settings VALUES ('once', 1)")
			if panics[0] {
				panic("in a commit")
			}
			return err
		})
	}}
	func() {
		defer func() { _ = recover() }()
		t.Errorf("the panic became %v", group.Do(true))
	}()
	if err := group.Do(false); err != nil {
		t.Errorf("the next commit failed: %v", err)
	}
}
