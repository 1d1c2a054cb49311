// Package worker runs plugins in processes that the host can kill. wazero's
// own deadline is checked only at loops, slows every one of them, and misses
// recursion and sleep; a process has none of these faults.
//
// A worker holds one module and serves one call at a time. It is given no
// secret and no grant: whatever the guest wants from outside becomes an Ask,
// which the host answers.
package worker

import (
	"crypto/rand"
	"time"
)

// The limits of every plugin.
const (
	MaxModule = 64 << 20
	MaxMemory = 128 << 20
	MaxOutput = 1 << 20
	MaxLog    = 64 << 10
	// MaxMessage bounds what passes between guest and host at once.
	MaxMessage = 8 << 20

	maxArena    = 32 << 20
	maxTable    = 1 << 20
	compileTime = 3 * time.Minute
	// StartTime bounds a module's initialization.
	StartTime = 5 * time.Second
)

// Origin is the random seed and start time of an instance, which a replay reuses.
type Origin struct {
	// Seed determines every random byte that the instance draws.
	Seed []byte `json:"seed"`
	// Born is its clock while it initializes, in Unix nanoseconds.
	Born int64 `json:"born,string"`
}

func newOrigin() *Origin {
	seed := make([]byte, 32)
	_, _ = rand.Read(seed) // never fails
	return &Origin{Seed: seed, Born: time.Now().UnixNano()}
}

// Call is one call of an export.
type Call struct {
	Export string
	Input  []byte
	// At is the guest's clock as the call begins. It moves on only with sleeps,
	// answers and a microsecond for each reading, so that a call can be replayed.
	At    int64
	Limit time.Duration
	// Fresh runs the call on an instance that has run nothing before and will
	// run nothing after. Other calls share one.
	Fresh bool
	// Origin, if set, makes a Fresh call a replay, in which sleeping takes no time.
	Origin *Origin
}

// Op is a kind of Ask.
type Op string

// What a guest can ask of the host.
const (
	OpConfig Op = "config_get"
	OpVarGet Op = "var_get"
	OpVarSet Op = "var_set"
	OpHTTP   Op = "http_request"
	OpFile   Op = "file_request"
)

// Ask is a guest's request for something outside the sandbox.
type Ask struct {
	Op      Op
	Request string
	Body    []byte
}

// Answer is the host's reply to an Ask.
type Answer struct {
	At      int64  `json:"at,string"`
	Status  int    `json:"status,omitempty"`
	Headers string `json:"headers,omitempty"`
	Data    []byte `json:"data,omitempty"`
	// Fault ends the call, as Extism does for a denial or a network error.
	Fault string `json:"fault,omitempty"`
}

// Result is how a call ended. At most one of Error and Crash is set.
type Result struct {
	Output []byte
	// Error is the failure that the plugin itself reported.
	Error string
	// Crash says why the plugin did not return: a trap, a limit or a Fault.
	Crash string
	// Stopped is set with Crash when the worker was killed or died.
	Stopped bool
	// MustExit is set when the worker holds memory that only its exit gives back.
	MustExit bool
	Log      []Line
	// Origin is that of a Fresh call's instance.
	Origin *Origin
}

// Line is one entry of a plugin's log. Level is a slog.Level.
type Line struct {
	Level int
	Text  string
}

// request is a message to a worker, with one field set.
type request struct {
	Load    *load
	Prepare *Origin
	Call    *Call
	Answer  *Answer
}

type load struct {
	Module   []byte
	CacheDir string
}

// response is a message from a worker: an Ask, or else the Result.
type response struct {
	Ask    *Ask
	Result Result
}
