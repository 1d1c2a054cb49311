package evidence

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// Scope is one action, or else the records written from From until just before
// To. A zero time leaves that side open.
type Scope struct {
	Action string    `json:"action,omitempty"`
	From   time.Time `json:"from,omitzero"`
	To     time.Time `json:"to,omitzero"`
}

// Select returns those of the log's first size records that are in a scope,
// every other record of the actions among them, and the policies that routed those.
func Select(from store.Reader, scope Scope, size int64) (records zeus.Set, err error) {
	add := func(row *sql.Rows) error {
		var n int64
		err := row.Scan(&n)
		if err == nil && n >= 0 && n < size {
			records.Add(n)
		}
		return err
	}
	if scope.Action != "" {
		err = selectAction(from, scope.Action, add)
	} else {
		first, end := int64(math.MinInt64), int64(math.MaxInt64)
		if !scope.From.IsZero() {
			first = scope.From.UnixMicro()
		}
		if !scope.To.IsZero() {
			end = scope.To.UnixMicro()
		}
		err = store.Each(from, add, `SELECT n FROM log WHERE at >= ?1 AND at < ?2
			OR subject IN (SELECT subject FROM log WHERE at >= ?1 AND at < ?2 AND n < ?3 AND seal <> x'')`, first, end, size)
	}
	if err != nil {
		return nil, err
	}
	return records, addPolicies(from, &records)
}

// selectAction adds an action's records, and the refusals that name it.
func selectAction(from store.Reader, id string, add func(*sql.Rows) error) error {
	var first, last int64
	if err := from.QueryRow("SELECT first, record FROM actions WHERE id = ?", id).Scan(&first, &last); errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("there is no action %s: `ancient evidence show` lists the latest records", id)
	} else if err != nil {
		return store.Unavailable(err)
	}
	return store.Each(from, add, `SELECT n FROM log WHERE n >= ?1
		AND (subject = ?2 OR kind = ?3 AND instr(payload, CAST(?4 AS BLOB)))`, first, id, zeus.KindRefusal, `"action":"`+id+`"`)
}

func addPolicies(from store.Reader, records *zeus.Set) error {
	policies := map[string]int64{} // the first record of each
	err := store.Each(from, func(row *sql.Rows) error {
		var record zeus.Record
		err := record.Scan(row)
		if policy, ok := policyIn(&record); ok {
			policies[policy.Hash] = record.Index
		}
		return err
	}, "SELECT "+zeus.Columns+" FROM log WHERE kind = ? ORDER BY n DESC", zeus.KindPolicy)
	if err != nil || len(policies) == 0 {
		return err
	}
	return Each(from, *records, func(r *zeus.Record) error {
		if routing := changeIn(r).Routing; routing != nil {
			if n, ok := policies[routing.Policy]; ok && n < r.Index {
				records.Add(n)
			}
		}
		return nil
	})
}

// Each calls visit for the records of a set, in order. Their payloads match their digests.
func Each(from store.Reader, records zeus.Set, visit func(*zeus.Record) error) error {
	for _, span := range records.Spans() {
		err := store.Each(from, func(row *sql.Rows) error {
			var record zeus.Record
			if err := errors.Join(record.Scan(row), record.CheckPayload()); err != nil {
				return err
			}
			return visit(&record)
		}, "SELECT "+zeus.Columns+" FROM log WHERE n BETWEEN ? AND ? ORDER BY n", span[0], span[1])
		if err != nil {
			return err
		}
	}
	return nil
}

func policyIn(r *zeus.Record) (policy kernel.Policy, ok bool) {
	ok = r.Kind == zeus.KindPolicy && json.Unmarshal(r.Value(), &policy) == nil
	return policy, ok
}

// changeIn returns what a record about an action says beside its state.
func changeIn(r *zeus.Record) (change ledger.Change) {
	if len(r.Seal) > 0 {
		_ = json.Unmarshal(r.Payload, &change) // a pruned one says nothing
	}
	return change
}

// modulesOf returns the hashes of the modules that ran for a change.
func modulesOf(change ledger.Change) (hashes []string) {
	if change.Routing != nil {
		hashes = append(hashes, change.Routing.Core)
	}
	if hash := plugin.TraceModule(change.Trace); hash != "" {
		hashes = append(hashes, hash)
	}
	return hashes
}
