package rubick_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/host/rubick"
)

func TestReadinessIsNeverThatOfAnEarlierVisit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var down, hung atomic.Bool
		registry := rubick.New(func(*rubick.Snapshot) {})
		registry.Configure(rubick.Config{Set: adapter.Set{Providers: []adapter.Provider{{Name: "slow", Probe: func(ctx context.Context) error {
			if time.Sleep(300 * time.Millisecond); hung.Load() {
				<-ctx.Done()
				return ctx.Err()
			} else if down.Load() {
				return errors.New("refused")
			}
			return nil
		}}}}})
		visit := func(want string, within time.Duration) {
			t.Helper()
			began := time.Now()
			if got := registry.Snapshot().Health().Problem("slow"); got != want || time.Since(began) > within {
				t.Errorf("after %s the problem is %q, want %q within %s", time.Since(began), got, want, within)
			}
			time.Sleep(time.Minute)
		}
		visit("", time.Second)
		down.Store(true)
		visit("refused", time.Second)
		down.Store(false)
		visit("", time.Second)
		hung.Store(true)
		visit(rubick.Unanswered, 2*time.Second)
		visit(rubick.Unanswered, 200*time.Millisecond)
	})
}
