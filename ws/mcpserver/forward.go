package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// lineWriter keeps the lines of concurrent writers whole.
type lineWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lineWriter) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(line)
}

func (*lineWriter) Close() error { return nil }

// forward posts an agent's call to the gateway, and writes what comes back without decoding it.
func (r *relay) forward(ctx context.Context, call *incoming, line string, out io.Writer) {
	problem := ""
	if h, err := r.connect(ctx); err != nil {
		problem = "Nothing was requested: " + cause(err)
	} else if err := r.post(ctx, h, line, out); err != nil {
		problem = fmt.Sprintf("Ancient gave no answer: %s. Repeat the same call: if it made an action, the repeat joins it.", cause(err))
	}
	if problem != "" && ctx.Err() == nil {
		response, _ := json.Marshal(call.respond(failure(problem)), lenient) // its id was decoded from JSON
		_, _ = out.Write(append(response, '\n'))                             // an agent that has gone needs no answer
	}
}

func (r *relay) post(ctx context.Context, h *host, line string, out io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.address, strings.NewReader(line))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, connectionHeader: {r.id}}
	response, err := h.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // it has been read
	switch kind := response.Header.Get("Content-Type"); {
	case response.StatusCode == http.StatusOK && strings.HasPrefix(kind, "text/event-stream"):
		return copyEvents(out, response.Body)
	case response.StatusCode != http.StatusOK || !strings.HasPrefix(kind, "application/json"):
		return fmt.Errorf("%s answered %s", request.URL.Host, response.Status)
	}
	body := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(body)
	body.Reset()
	if _, err = body.ReadFrom(response.Body); err == nil {
		body.WriteByte('\n')
		_, err = out.Write(body.Bytes())
	}
	return err
}

// copyEvents writes each message of a responder's stream as a line. The stream
// ends cleanly only after the response.
func copyEvents(out io.Writer, events io.Reader) error {
	for lines := bufio.NewReader(events); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if message, ok := bytes.CutPrefix(line, []byte("data: ")); ok && err == nil {
			_, err = out.Write(message)
		}
		if err != nil {
			return err
		}
	}
}

func cause(err error) string {
	if refusal, ok := errors.AsType[refusedError](err); ok {
		return refusal.Error()
	}
	return err.Error()
}
