package ledger

// Reserve counts an action that is yet to be stored among its requester's open
// ones, unless they have reached limit. Zero is no limit.
func (l *Ledger) Reserve(requester, id string, limit int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if limit > 0 && l.counts[requester] >= limit {
		return false
	}
	l.reserved[id] = true
	l.counts[requester]++
	return true
}

// Release gives a reserved place back, if the action was never stored.
func (l *Ledger) Release(requester, id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.release(requester, id)
}
