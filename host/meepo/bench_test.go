package meepo_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/faults/stage"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// BenchmarkMoves plans, approves and runs many moves, and then their undo. Each
// is reported as a multiple of a loop that renames a file and syncs both folders.
func BenchmarkMoves(b *testing.B) {
	for _, n := range []int{300, 3000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			h := apptest.Start(b, "")
			user, workspace := h.Operator(), h.Home.Workspace()
			var bare, forth, back time.Duration
			complete := func(total *time.Duration, request func() (*card.Reply, error)) string {
				began := time.Now()
				reply, err := request()
				stage.Must(b, err)
				review := apptest.Pick(reply).Review
				_, err = user.Session.Decide(b.Context(), kernel.Decision{Binding: review.ApproveBinding, Run: true})
				stage.Must(b, err)
				stage.Want(b, user.Settled(review.Action), card.Completed, card.OutcomeObserved)
				*total += time.Since(began)
				return review.Action
			}
			made, inbox := filepath.Join(workspace, "made"), filepath.Join(workspace, "inbox")
			stage.Must(b, errors.Join(os.Mkdir(made, 0o700), os.Mkdir(inbox, 0o700)))
			for i := range n {
				stage.Must(b, os.WriteFile(filepath.Join(inbox, fmt.Sprint(i, ".jpg")), []byte("photo"), 0o600))
			}
			for b.Loop() {
				bare += (moveAll(b, inbox, made, n) + moveAll(b, made, inbox, n)) / 2
				id := complete(&forth, func() (*card.Reply, error) {
					params := []byte(`{"from":"inbox","to":"photos/","matching":"*.jpg"}`)
					return user.Session.Invoke(b.Context(), kernel.Invocation{Capability: "files_move", Params: params})
				})
				complete(&back, func() (*card.Reply, error) { return user.Session.Undo(b.Context(), id) })
			}
			b.ReportMetric(float64(bare.Microseconds())/float64(b.N*n), "bare-µs/move")
			b.ReportMetric(float64(forth)/float64(bare), "run/bare")
			b.ReportMetric(float64(back)/float64(bare), "undo/bare")
		})
	}
}

func moveAll(b *testing.B, from, to string, n int) time.Duration {
	began := time.Now()
	for i := range n {
		name := fmt.Sprint(i, ".jpg")
		stage.Must(b, os.Rename(filepath.Join(from, name), filepath.Join(to, name)))
		for _, path := range []string{to, from} {
			folder, err := os.Open(path)
			stage.Must(b, err)
			stage.Must(b, errors.Join(folder.Sync(), folder.Close()))
		}
	}
	return time.Since(began)
}
