package zeus

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/store"
)

// Builder writes a whole log into an empty store, in one transaction: first a
// copy of another log's start, then records of its own.
type Builder struct {
	Tx  *store.Tx
	Now time.Time
	// Threads holds the first and the latest record of each subject.
	Threads map[string]Span
	// Lost are the copied records whose payload was damaged, or removed unaccounted for.
	Lost Set

	frontier Frontier
}

// Tree returns the size and root so far.
func (b *Builder) Tree() tlog.Tree { return b.frontier.Tree() }

// Copy copies the first size records of a log, which a Survey found sound.
func (b *Builder) Copy(ctx context.Context, from store.Reader, size int64) error {
	b.Threads = map[string]Span{}
	if size == 0 {
		return nil
	}
	var empty, accounted Set
	err := Walk(ctx, from, func(r *Record, _ []byte) error {
		if r.Index < 0 {
			return nil
		}
		if r.Payload == nil || r.CheckPayload() != nil {
			r.Salt, r.Payload = nil, nil
			empty.Add(r.Index)
		}
		accounted.AddSpans(r.Removed())
		if err := b.add(&Entry{Record: *r}, r.At); err != nil || b.frontier.size < size {
			return err
		}
		return errUnsound
	})
	for n := range empty.All {
		if !accounted.Has(n) {
			b.Lost.Add(n)
		}
	}
	if errors.Is(err, errUnsound) {
		return nil
	}
	return err
}

// Append adds an entry after its subject's latest record.
func (b *Builder) Append(e *Entry) error {
	e.Prev = None
	if thread, ok := b.Threads[e.Subject]; ok {
		e.Prev = thread[1]
	}
	e.salt()
	return b.add(e, b.Now.UnixMicro())
}

// Put sets a setting, or clears it if value is nil.
func (b *Builder) Put(subject string, kind Kind, summary string, value []byte) error {
	payload, err := json.Marshal(Note{summary, value})
	if err != nil {
		return err
	}
	return b.Append(&Entry{Record: Record{Kind: kind, Subject: subject, Payload: payload}})
}

func (b *Builder) add(e *Entry, at int64) error {
	if e.Seal == nil {
		e.Seal = []byte{}
	}
	if err := insert(b.Tx, &b.frontier, []*Entry{e}, at); err != nil || e.Subject == "" {
		return err
	}
	thread, known := b.Threads[e.Subject]
	if thread[1] = e.Index; !known {
		thread[0] = e.Index
	}
	if b.Threads[e.Subject] = thread; len(e.Seal) > 0 {
		return nil
	}
	return pointSetting(b.Tx, &e.Record)
}
