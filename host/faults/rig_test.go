package faults_test

import (
	"context"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/ancientos/ancient/host/faults/stage"
)

// patience is how long a test waits for what should happen at once.
const patience = 2 * time.Minute

// noWait is the context of a caller who does not wait for an action's end.
var noWait = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

// size chooses between the ordinary run and the long one.
func size(ordinary, long int) int {
	if os.Getenv("ANCIENT_SOAK") != "" {
		return long
	}
	return ordinary
}

func firstSeed(t *testing.T) uint64 {
	text := os.Getenv("ANCIENT_SEED")
	if text == "" {
		return 1
	}
	seed, err := strconv.ParseUint(text, 10, 64)
	stage.Must(t, err)
	return seed
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
