package mcpserver

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/wasm/card"
)

// calls are the tool calls whose end their agent has not heard. MCP gives a
// retry no mark, so it is known by asking for the same thing as one of these.
type calls struct {
	mu       sync.Mutex
	byDigest map[string][]*call
	byAction map[string]*call
	journal  journal
}

// call stands for one action, through the key under which it was requested.
type call struct {
	digest, key string
	action      string
	made        time.Time
	// callers are the requests that are waiting on it now.
	callers int
}

func newCalls() *calls {
	return &calls{byDigest: map[string][]*call{}, byAction: map[string]*call{}}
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

// claim returns the call that a request retries, or else a new one. A gated
// call is shared by all who make it, so that the operator is asked once. Any
// other is a retry only once its caller has gone: two at once are two wishes.
func (all *calls) claim(digest string, gated bool) (c *call, retry bool, err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, c := range all.byDigest[digest] {
		if gated || c.callers == 0 {
			c.callers++
			return c, true, nil
		}
	}
	c = &call{digest: digest, key: "mcp-" + rand.Text(), made: time.Now(), callers: 1}
	all.insert(c)
	if err := all.record(c, true); err != nil {
		all.remove(c)
		return nil, false, fmt.Errorf("nothing ran, because the call could not be recorded: %w", err)
	}
	return c, false, nil
}

// name notes a call's action, so that a check on that action can settle the call.
func (all *calls) name(c *call, action string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if c.action == "" && slices.Contains(all.byDigest[c.digest], c) {
		c.action, all.byAction[action] = action, c
		all.note(c, true)
	}
}

// leave ends one caller's wait. Once a call is over, the same call is a new one.
func (all *calls) leave(c *call, over bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if c.callers--; over && all.remove(c) {
		all.note(c, false)
	}
}

// forget ends the call of an action whose end the agent has heard another way.
func (all *calls) forget(action string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if c := all.byAction[action]; c != nil && all.remove(c) {
		all.note(c, false)
	}
}

func (all *calls) insert(c *call) {
	all.byDigest[c.digest] = append(all.byDigest[c.digest], c)
	if c.action != "" {
		all.byAction[c.action] = c
	}
}

func (all *calls) remove(c *call) (found bool) {
	same := all.byDigest[c.digest]
	i := slices.Index(same, c)
	if i < 0 {
		return false
	}
	if all.byDigest[c.digest] = slices.Delete(same, i, i+1); len(same) == 1 {
		delete(all.byDigest, c.digest)
	}
	delete(all.byAction, c.action)
	return true
}
