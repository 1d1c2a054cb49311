package repair

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/ancientos/ancient/host/store"
	"github.com/ancientos/ancient/host/zeus"
)

// builder writes a whole log into an empty store, in one transaction: first a
// copy of another log's start, then records of its own.
type builder struct {
	Tx  *store.Tx
	Now time.Time
	// Threads holds the first and the latest record of each subject.
	Threads map[string]zeus.Span
	// Lost are the copied records whose payload was damaged, or removed unaccounted for.
	Lost zeus.Set

	frontier zeus.Frontier
}

// Copy copies the first size records of a log, which a survey found sound.
func (b *builder) Copy(ctx context.Context, from store.Reader, size int64) error {
	b.Threads = map[string]zeus.Span{}
	if size == 0 {
		return nil
	}
	var empty, accounted zeus.Set
	err := zeus.Walk(ctx, from, func(r *zeus.Record, _ []byte) error {
		if r.Index < 0 {
			return nil
		}
		if r.Payload == nil || r.CheckPayload() != nil {
			r.Salt, r.Payload = nil, nil
			empty.Add(r.Index)
		}
		accounted.AddSpans(r.Removed())
		if err := b.add(&zeus.Entry{Record: *r}, r.At); err != nil || b.frontier.Size() < size {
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
func (b *builder) Append(e *zeus.Entry) error {
	e.Prev = zeus.None
	if thread, ok := b.Threads[e.Subject]; ok {
		e.Prev = thread[1]
	}
	e.AddSalt()
	return b.add(e, b.Now.UnixMicro())
}

// Put sets a setting, or clears it if value is nil.
func (b *builder) Put(subject string, kind zeus.Kind, summary string, value []byte) error {
	payload, err := json.Marshal(zeus.Note{Summary: summary, Value: value})
	if err != nil {
		return err
	}
	return b.Append(&zeus.Entry{Record: zeus.Record{Kind: kind, Subject: subject, Payload: payload}})
}

func (b *builder) add(e *zeus.Entry, at int64) error {
	if err := b.frontier.Insert(b.Tx, e, at); err != nil || e.Subject == "" {
		return err
	}
	thread, known := b.Threads[e.Subject]
	if thread[1] = e.Index; !known {
		thread[0] = e.Index
	}
	if b.Threads[e.Subject] = thread; len(e.Seal) > 0 {
		return nil
	}
	return zeus.PointSetting(b.Tx, &e.Record)
}
