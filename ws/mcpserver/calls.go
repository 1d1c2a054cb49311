package mcpserver

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// maxCalls bounds the calls that are remembered; the oldest go first.
const maxCalls = 10_000

// calls are the tool calls whose results have not reached their agents. MCP
// does not mark a retry, so a call that equals one of these is taken for one.
type calls struct {
	table kernel.UndeliveredCalls

	mu       sync.Mutex
	byDigest map[string][]*call // nil until the table has been read
	byAction map[string]*call
}

// call stands for one action, through the key under which it was requested.
type call struct {
	kernel.UndeliveredCall
	// connection is the one that made the call, if it is known.
	connection string
	// waiting counts the requests that are waiting on it.
	waiting int
	// store writes a new call to the table, once.
	store func() error
}

// fingerprint is the same for calls that differ only in spacing and the order of keys.
func fingerprint(caller card.Viewer, in kernel.Invocation) (string, error) {
	parts := []any{caller.Principal, caller.Channel}
	for _, step := range append([]kernel.Step{{Capability: in.Capability, Params: in.Params}}, in.Steps...) {
		var params map[string]any
		if len(step.Params) > 0 {
			decoder := json.NewDecoder(bytes.NewReader(step.Params))
			decoder.UseNumber()
			if decoder.Decode(&params) != nil {
				return "", fmt.Errorf("the arguments of %s are not an object", step.Capability)
			}
		}
		if len(params) == 0 {
			params = nil
		}
		parts = append(parts, step.Capability, params)
	}
	hash := sha256.New()
	err := json.NewEncoder(hash).Encode(parts)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// claim returns the call that a request retries, or else a new one, which is
// stored before its action is requested. The caller must release it.
func (all *calls) claim(digest, connection string, gated bool) (c *call, retry bool, err error) {
	if c, retry, err = all.match(digest, connection, gated); err == nil {
		if err = c.store(); err != nil {
			all.release(c, true)
		}
	}
	if err != nil {
		return nil, false, fmt.Errorf("nothing ran, because the call could not be recorded: %w", err)
	}
	return c, retry, nil
}

// match shares a gated call among all who make it, so that the operator is asked
// once. Concurrent identical automatic calls are separate actions.
func (all *calls) match(digest, connection string, gated bool) (c *call, retry bool, err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if err := all.load(); err != nil {
		return nil, false, err
	}
	for _, c := range all.byDigest[digest] {
		if gated || c.waiting == 0 {
			c.waiting++
			return c, true, nil
		}
	}
	if len(all.byDigest) >= maxCalls {
		all.dropOldest()
	}
	row := kernel.UndeliveredCall{Key: "mcp-" + rand.Text(), Digest: digest, Made: time.Now()}
	c = &call{UndeliveredCall: row, connection: connection, waiting: 1, store: sync.OnceValue(func() error { return all.table.Add(row) })}
	all.insert(c)
	return c, false, nil
}

func (all *calls) load() error {
	if all.byDigest != nil {
		return nil
	}
	rows, err := all.table.All()
	if err != nil {
		return err
	}
	all.byDigest, all.byAction = map[string][]*call{}, map[string]*call{}
	for _, row := range rows {
		all.insert(&call{UndeliveredCall: row, store: func() error { return nil }})
	}
	return nil
}

func (all *calls) dropOldest() {
	var oldest *call
	for _, same := range all.byDigest {
		if oldest == nil || same[0].Made.Before(oldest.Made) {
			oldest = same[0]
		}
	}
	all.remove(oldest)
	warn(all.table.Delete(oldest.Key))
}

// setAction notes a call's action, so that a check on that action can end the call.
func (all *calls) setAction(c *call, action string) {
	all.mu.Lock()
	unknown := c.Action == "" && slices.Contains(all.byDigest[c.Digest], c)
	if unknown {
		c.Action, all.byAction[action] = action, c
	}
	all.mu.Unlock()
	if unknown {
		warn(all.table.SetAction(c.Key, action))
	}
}

// actionOf returns the action of the undelivered call with a digest, or "".
func (all *calls) actionOf(digest string) string {
	all.mu.Lock()
	defer all.mu.Unlock()
	if warn(all.load()); len(all.byDigest[digest]) == 0 {
		return ""
	}
	return all.byDigest[digest][0].Action
}

// release ends one request's wait. Once a call is over, the same call is a new one.
func (all *calls) release(c *call, over bool) {
	all.mu.Lock()
	c.waiting--
	over = over && all.remove(c)
	all.mu.Unlock()
	if over {
		warn(all.table.Delete(c.Key))
	}
}

// forget ends the call of an action whose result has reached the agent another way.
func (all *calls) forget(action string) {
	all.mu.Lock()
	warn(all.load())
	c := all.byAction[action]
	found := c != nil && all.remove(c)
	all.mu.Unlock()
	if found {
		warn(all.table.Delete(c.Key))
	}
}

func (all *calls) insert(c *call) {
	all.byDigest[c.Digest] = append(all.byDigest[c.Digest], c)
	if c.Action != "" {
		all.byAction[c.Action] = c
	}
}

func (all *calls) remove(c *call) (found bool) {
	same := all.byDigest[c.Digest]
	i := slices.Index(same, c)
	if i < 0 {
		return false
	}
	if all.byDigest[c.Digest] = slices.Delete(same, i, i+1); len(same) == 1 {
		delete(all.byDigest, c.Digest)
	}
	delete(all.byAction, c.Action)
	return true
}

// warn logs a failure of the table. The change in memory stands.
func warn(err error) {
	if err != nil {
		slog.Warn("the state of an MCP call could not be recorded", "error", err)
	}
}
