package store

import (
	"database/sql"
	"time"
)

// Call is an MCP call whose result has not reached its agent. It holds no
// arguments and no authority.
type Call struct {
	// Key is the idempotency key of the call's action.
	Key string
	// Digest identifies the caller, the tool and the arguments.
	Digest string
	// Action is empty until it is known.
	Action string
	Made   time.Time
}

// Calls is the table of undelivered calls. Its changes are durable on return.
type Calls struct{ db *DB }

// Calls returns the table of undelivered calls.
func (db *DB) Calls() Calls { return Calls{db} }

// All returns the calls, oldest first.
func (t Calls) All() (calls []Call, err error) {
	err = Each(t.db, func(rows *sql.Rows) error {
		var c Call
		var made int64
		err := rows.Scan(&c.Key, &c.Digest, &c.Action, &made)
		c.Made = time.UnixMicro(made)
		calls = append(calls, c)
		return err
	}, "SELECT key, digest, action, made FROM undelivered_calls ORDER BY made")
	return calls, err
}

// Add stores a call.
func (t Calls) Add(c Call) error {
	return t.exec("INSERT INTO undelivered_calls (key, digest, action, made) VALUES (?, ?, ?, ?)", c.Key, c.Digest, c.Action, c.Made.UnixMicro())
}

// SetAction notes the action of a call that is still stored.
func (t Calls) SetAction(key, action string) error {
	return t.exec("UPDATE undelivered_calls SET action = ? WHERE key = ?", action, key)
}

// Delete forgets a call.
func (t Calls) Delete(key string) error {
	return t.exec("DELETE FROM undelivered_calls WHERE key = ?", key)
}

func (t Calls) exec(query string, args ...any) error {
	return t.db.Transact(func(tx *Tx) error { return tx.Exec(query, args...) })
}
