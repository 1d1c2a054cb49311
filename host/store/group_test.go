package store_test

import (
	"errors"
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
