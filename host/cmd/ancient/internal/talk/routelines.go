package talk

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/ancientos/ancient/ws/terminal"
)

const (
	// maxLine has room for the longest message with every character escaped.
	maxLine    = 1 << 20
	batchLines = 256
)

// batch is a run of input lines, and in time their output.
type batch struct {
	firstLine int
	// lines holds nil for one that was longer than maxLine.
	lines [][]byte
	out   []byte
	bad   int
	done  chan struct{}
}

// routeLines routes batches of lines on every core, and writes them in order.
// A batch ends where the input pauses, so a caller may wait for each answer.
func routeLines(r router, in io.Reader, out io.Writer) error {
	workers := runtime.GOMAXPROCS(0)
	todo, ordered := make(chan *batch, 2*workers), make(chan *batch, 2*workers)
	for range workers {
		go func(r router) {
			for b := range todo {
				r.routeBatch(b)
				close(b.done)
			}
		}(r)
	}
	var readErr error
	go func() {
		readErr = readBatches(in, func(b *batch) {
			ordered <- b
			todo <- b
		})
		close(todo)
		close(ordered)
	}()

	bad := 0
	var writeErr error
	for b := range ordered {
		<-b.done
		if bad += b.bad; writeErr == nil {
			_, writeErr = out.Write(b.out)
		}
	}
	if err := errors.Join(readErr, writeErr); err != nil || bad == 0 {
		return err
	}
	return fmt.Errorf("%d of the lines could not be routed; each has an error object in its place", bad)
}

func readBatches(in io.Reader, emit func(*batch)) error {
	reader := bufio.NewReaderSize(in, maxLine)
	b := &batch{firstLine: 1, done: make(chan struct{})}
	for {
		line, err := reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = reader.ReadSlice('\n')
			}
			b.lines = append(b.lines, nil)
		} else if len(line) > 0 {
			b.lines = append(b.lines, bytes.Clone(line))
		}
		ahead, _ := reader.Peek(reader.Buffered()) // what is buffered cannot fail
		if err != nil || len(b.lines) == batchLines || bytes.IndexByte(ahead, '\n') < 0 {
			emit(b)
			b = &batch{firstLine: b.firstLine + len(b.lines), done: make(chan struct{})}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (r *router) routeBatch(b *batch) {
	const typicalRoute = 256
	b.out = make([]byte, 0, len(b.lines)*typicalRoute)
	for i, line := range b.lines {
		if line != nil && len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		text, err := textOf(line)
		if err == nil {
			b.out, err = r.appendRoute(b.out, text)
		}
		if err != nil {
			message, _ := json.Marshal(err.Error()) // a string always encodes
			b.out = fmt.Appendf(b.out, `{"error":%s,"line":%d}`+"\n", terminal.JSON(message), b.firstLine+i)
			b.bad++
		}
	}
}

func textOf(line []byte) (string, error) {
	if line == nil {
		return "", fmt.Errorf("the line is longer than the limit of %d MiB", maxLine>>20)
	}
	var message struct {
		Text *string `json:"text"`
	}
	err := json.Unmarshal(bytes.TrimPrefix(line, []byte("\ufeff")), &message)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return "", fmt.Errorf("the line is not JSON: %w", syntax)
	} else if err != nil || message.Text == nil {
		return "", errors.New(`the line is not an object with a string "text"`)
	}
	return *message.Text, nil
}
