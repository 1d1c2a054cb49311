package view

import (
	"encoding/hex"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

// Timeline shows a page of a log that has size records. next is where the
// following page begins, or 0 if there is none.
func Timeline(records []zeus.Record, size, next int64) (timeline *card.Timeline, narration string) {
	timeline = &card.Timeline{Size: size}
	var text Text
	for _, record := range records {
		hash := tlog.RecordHash(record.Leaf(nil))
		shown := card.Record{
			Index: record.Index, At: action.Time(record.At).String(), Kind: card.VisibleLine(string(record.Kind)),
			Subject: card.VisibleLine(record.Subject), Summary: card.VisibleLine(record.Summary()), Hash: hex.EncodeToString(hash[:]),
		}
		timeline.Records = append(timeline.Records, shown)
		text.Line(strconv.FormatInt(shown.Index, 10), " ", shown.At, " ", shown.Summary)
	}
	if next > 0 {
		timeline.Cursor = strconv.FormatInt(next, 10)
	}
	timeline.Header = card.NewHeader(card.KindTimeline, "Evidence", text.String())
	return timeline, "The log has " + strconv.FormatInt(size, 10) + " records."
}

// Consistency shows the proof that the latest checkpoint extends a kept one or,
// if mismatch is not nil, why it does not.
func Consistency(latest string, proof tlog.TreeProof, mismatch *zeus.Break) *card.Consistency {
	c, text := &card.Consistency{Checkpoint: latest}, "The log begins with the records of that checkpoint."
	if mismatch != nil {
		c.Problem = card.Visible(mismatch.Problem)
		text = "The log does not match that checkpoint: " + c.Problem + "."
	}
	for _, hash := range proof {
		c.Proof = append(c.Proof, hash.String())
	}
	c.Header = card.NewHeader(card.KindConsistency, "Consistency", text)
	return c
}
