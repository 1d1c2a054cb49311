package kernel

import "github.com/ancientos/ancient/host/store"

// The MCP gateway's records of the calls whose results it has not delivered.
type (
	UndeliveredCall  = store.Call
	UndeliveredCalls = store.Calls
)

// UndeliveredCalls returns the table with which the gateway matches a retry to its action.
func (k *Kernel) UndeliveredCalls() UndeliveredCalls { return k.db.Calls() }
