// Package quota limits how much each token may ask for.
package quota

import (
	"sync"

	"golang.org/x/time/rate"
)

// Rates holds each token's allowance. It outlasts the token's sessions, so that
// reconnecting earns nothing. The zero value is ready, and safe for concurrent use.
type Rates struct {
	mu       sync.Mutex
	limiters map[string]*rate.Limiter
}

// Allow takes one request from a token's allowance. A perSecond of zero is no limit.
func (r *Rates) Allow(token string, perSecond int) bool {
	if perSecond == 0 {
		return true
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	limiter := r.limiters[token]
	if limiter == nil || limiter.Limit() != rate.Limit(perSecond) {
		if r.limiters == nil {
			r.limiters = map[string]*rate.Limiter{}
		}
		limiter = rate.NewLimiter(rate.Limit(perSecond), 2*perSecond)
		r.limiters[token] = limiter
	}
	return limiter.Allow()
}
