package mcp

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// awaitTask returns the result of the task that a call created. A server that
// answered at once instead has its answer returned as it is.
func (l *link) awaitTask(ctx context.Context, answer jsontext.Value) (jsontext.Value, error) {
	var created struct {
		Task struct {
			ID string `json:"taskId"`
		} `json:"task"`
	}
	if json.Unmarshal(answer, &created, lenient) != nil || created.Task.ID == "" {
		return answer, nil
	}
	task := params{TaskID: created.Task.ID}
	result, err := l.rpc.request(ctx, "tasks/result", task, nil)
	if ctx.Err() != nil {
		go func() {
			ctx, stop := context.WithTimeout(l.alive, 5*time.Second)
			defer stop()
			_, _ = l.rpc.request(ctx, "tasks/cancel", task, nil) // the call's outcome is unknown either way
		}()
	}
	return result, err
}
