package kernel

import (
	"math"

	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/view"
	"github.com/ancientos/ancient/wasm/card"
)

// PendingReviews returns the undecided reviews of every operator and channel,
// oldest first, without bindings. It leaves out those for which skip is true.
func (k *Kernel) PendingReviews(skip func(id string) bool) (reviews []*card.Review, err error) {
	if err := k.ledger.Check(); err != nil {
		return nil, err
	}
	pending := func(row *ledger.Row) bool { return row.State == card.AwaitingLich }
	for _, row := range k.ledger.Select(pending, k.ledger.Now(), ledger.Position{}, math.MaxInt).Rows {
		if skip(row.Review()) {
			continue
		}
		a, err := k.ledger.Get(row.ID)
		if err != nil {
			return nil, err
		}
		if a.State == card.AwaitingLich && a.Review().ID == row.Review() { // it may have moved on meanwhile
			reviews = append(reviews, k.cards.ReviewEvent(a, a.Review(), view.Requester))
		}
	}
	return reviews, nil
}
