package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/protocol"
)

// page is how many reviews fill a page of the queue.
const page = 50

// historyQuestions holds a question of each kind. Given a number that changes, each is new to the host.
var historyQuestions = []struct {
	kind string
	// share is the largest part of the home's actions that the answer may cover.
	share float64
	text  func(n, actions int) string
}{
	{"by target", 0.02, func(n, actions int) string {
		return fmt.Sprintf("Who switched the %s%d lamp?", workingLamp, n*7919%actions|1)
	}},
	{"by requester", 0.7, func(n, _ int) string { return fmt.Sprintf("What did %s do %s?", agents[n%len(agents)], period(n)) }},
	{"by outcome", 0.1, func(n, _ int) string { return fmt.Sprintf("What failed %s?", period(n)) }},
	{"by time", 2, func(n, _ int) string { return fmt.Sprintf("What happened %s?", period(n)) }},
	{"a count", 0.1, func(n, _ int) string { return fmt.Sprintf("How many actions failed %s?", period(n)) }},
}

// period is long enough to hold all of a large home that was made a year ago.
func period(n int) string { return fmt.Sprintf("in the last %d days", 366+n%600) }

// history compares a home with a long past to one with a hundredth of it.
func (b *bench) history() error {
	large, err := b.largeHost()
	if err != nil {
		return err
	}
	records := count(b.records) + " records"
	if err := large.firstHistoryAnswer(records); err != nil {
		return err
	}
	smallRecords := max(b.records/100, 400)
	small, err := b.newHost("")
	if err != nil {
		return err
	}
	if err := small.grow(smallRecords, page); err != nil {
		return err
	}
	actions := map[*host]int{large: (b.records - b.reviews) / recordsEach, small: (smallRecords - page) / recordsEach}
	smallName := "at " + count(smallRecords)
	var slowest figure
	for _, q := range historyQuestions {
		figures, err := b.inTurn(timing(func(h *host, c *client) error {
			return c.askHistory(q.text(int(nextNumber()), actions[h]), q.share*float64(actions[h]))
		}), large, small)
		if err != nil {
			return err
		}
		b.add(line{"A history question, " + q.kind + "; " + records, figures[0], smallName, figures[1], atMost(2)})
		slowest = figure{max(slowest.value, figures[0].value), figures[0].unit}
	}
	b.add(line{job: "The slowest of those kinds", ours: slowest, target: atMost(2)})

	records += ", " + count(b.reviews) + " open reviews"
	smallName += " and " + count(page)
	within := atMost(1.5)
	var worst line
	for _, intent := range slices.Sorted(maps.Keys(reports)) {
		figures, err := b.inTurn(repeating(question(reports[intent])), large, small)
		if err != nil {
			return err
		}
		if figures[0].value*worst.theirs.value >= worst.ours.value*figures[1].value {
			worst = line{"The report that slows most, " + string(intent) + "; " + records, figures[0], smallName, figures[1], within}
		}
	}
	b.add(worst)
	err = b.addCompared(large, small, records, smallName,
		comparison{"The queue", repeating(question(pending)), within},
		comparison{"A cycle", cycleTime, within},
	)
	if err != nil {
		return err
	}
	if err := b.addMedian("Every page of the inbox; "+records, large.walkInbox); err != nil {
		return err
	}
	// Each start begins an audit, which must not run beside the other host's start.
	err = b.addCompared(large, small, records, smallName, comparison{"Start to first answer", func(h *host) (figure, error) {
		defer func() { h.stop() }()
		return h.startTime()
	}, within})
	if err != nil {
		return err
	}
	return b.addMedian("`ancient evidence verify`; "+records, func() error {
		_, err := large.command("evidence", "verify")
		return err
	})
}

// firstHistoryAnswer times a start until the log has been audited and indexed.
func (h *host) firstHistoryAnswer(size string) error {
	h.stop()
	took, err := median(0, func() error {
		if err := h.start(); err != nil {
			return err
		}
		c, err := h.connect()
		if err != nil {
			return err
		}
		defer c.close()
		return c.askHistory("What failed "+period(0)+"?", float64(h.bench.records))
	})
	if err != nil {
		return err
	}
	used, err := h.usage()
	h.bench.add(
		line{job: "Start to first history answer; " + size, ours: took},
		line{job: "Resident memory after that", ours: megabytes(used.residentBytes)},
	)
	return err
}

// askHistory checks that a question is answered from the history, and that its filter was understood.
func (c *client) askHistory(text string, most float64) error {
	reply, err := c.ask(text)
	if err != nil {
		return err
	}
	if found := card.Find[*card.HistoryPage](reply.Cards); found == nil || found.Total == 0 || float64(found.Total) > most {
		return fmt.Errorf("%q got the wrong answer: %.200s", text, reply.Narration)
	}
	return nil
}

func (h *host) walkInbox() error {
	c, err := h.connect()
	if err != nil {
		return err
	}
	defer c.close()
	for cursor := ""; ; {
		reply, err := c.request(protocol.Request{Type: protocol.TypeInbox, Cursor: cursor})
		if err != nil {
			return err
		}
		if cursor = card.Find[*card.Queue](reply.Cards).Cursor; cursor == "" {
			return nil
		}
	}
}
