package results_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/results"
)

func TestAResultLapses(t *testing.T) {
	now := time.Now()
	store := results.New(func() time.Time { return now })
	automatic, reviewed := store.Put("a", false), store.Put("b", true)
	for _, at := range []struct {
		later               time.Duration
		automatic, reviewed string
	}{{0, "a", "b"}, {results.KeepAutomatic, "", "b"}, {results.KeepReviewed, "", ""}} {
		now = now.Add(at.later)
		for digest, want := range map[string]string{automatic: at.automatic, reviewed: at.reviewed} {
			if text, kept := store.Get(digest); text != want || kept != (want != "") {
				t.Errorf("after %v: got %q, %v; want %q", at.later, text, kept, want)
			}
		}
	}
}

func TestABusyReaderPushesOutOnlyAutomaticResults(t *testing.T) {
	store, large := results.New(time.Now), strings.Repeat("x", 1<<20)
	first, reviewed := store.Put("first", false), store.Put("approved", true)
	for range 40 {
		store.Put(large, false)
	}
	if _, kept := store.Get(first); !kept {
		t.Fatal("one content was counted each time that it was read")
	}
	for i := range 40 {
		store.Put(large+strconv.Itoa(i), false)
	}
	if _, kept := store.Get(first); kept {
		t.Error("the store grew past its bound")
	}
	if _, kept := store.Get(reviewed); !kept {
		t.Error("the reviewed result was pushed out")
	}
}
