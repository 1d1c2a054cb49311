package mcpserver

import (
	"math"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// progressEvery is how often a waiting call looks for its tool's progress.
const progressEvery = 50 * time.Millisecond

// progress passes a tool's progress on to the agent during one call. A nil one does nothing.
type progress struct {
	upstream          Upstream
	send              func(mcp.ProgressNotificationParams)
	stopping, stopped chan struct{}
}

// watch follows an action until stop. Only the first call counts.
func (p *progress) watch(action string) {
	if p == nil || p.stopping != nil {
		return
	}
	p.stopping, p.stopped = make(chan struct{}), make(chan struct{})
	go func() {
		defer close(p.stopped)
		last := math.Inf(-1)
		for more := true; more; {
			select {
			case <-time.After(progressEvery):
			case <-p.stopping:
				more = false
			}
			for _, report := range p.upstream.Progress(action) {
				if report.Progress > last { // as the protocol requires
					last = report.Progress
					p.send(report)
				}
			}
		}
	}()
}

// stop sends what is left. Nothing is sent after it returns.
func (p *progress) stop() {
	if p != nil && p.stopping != nil {
		close(p.stopping)
		<-p.stopped
	}
}
