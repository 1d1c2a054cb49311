package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	maxEvent = 1 << 20
	// maxStream leaves room for long reasoning, at one event for each token.
	maxStream = 64 << 20
)

var errUnfinished = errors.New("the model's answer broke off before its end")

// chunk is one event of a stream, or a whole reply.
type chunk struct {
	Error   serverError `json:"error"`
	Choices []struct {
		Delta        replyMessage `json:"delta"`
		Message      replyMessage `json:"message"`
		FinishReason string       `json:"finish_reason"`
	} `json:"choices"`
}

type replyMessage struct {
	Content content `json:"content"`
	// Ollama puts reasoning in the first of these, and llama.cpp in the second.
	Reasoning        nonEmpty `json:"reasoning"`
	ReasoningContent nonEmpty `json:"reasoning_content"`
}

// nonEmpty is whether a field holds anything.
type nonEmpty bool

func (n *nonEmpty) UnmarshalJSON(data []byte) error {
	*n = string(data) != "null" && string(data) != `""`
	return nil
}

// content is a string or, as from Mistral, a list of parts.
type content struct {
	text         string
	hasReasoning bool
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(data, &parts)
	var text strings.Builder
	for _, part := range parts {
		switch part.Type {
		case "text", "output_text":
			text.WriteString(part.Text)
		case "thinking", "reasoning":
			c.hasReasoning = true
		}
	}
	c.text = text.String()
	return err
}

// serverError is an object with a message or, from Ollama, a string.
type serverError string

func (e *serverError) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(e))
	}
	var object struct {
		Message string `json:"message"`
	}
	err := json.Unmarshal(data, &object)
	*e = serverError(cmp.Or(object.Message, "it gave no reason"))
	return err
}

// readChunk passes on a chunk's text and reports whether the answer is whole.
func readChunk(data []byte, text *answer) (finished bool, err error) {
	var c chunk
	switch err := json.Unmarshal(data, &c); {
	case string(data) == "[DONE]":
		// Ollama ends a stream this way after an error that it does not report.
		return false, errUnfinished
	case err != nil:
		return false, fmt.Errorf("the model's server sent something that is not a chat reply: %w", err)
	case c.Error != "":
		return false, fmt.Errorf("the model's server reported an error: %s", c.Error)
	case len(c.Choices) == 0: // usage, or a content filter's notes
		return false, nil
	}
	choice := c.Choices[0]
	message := cmp.Or(choice.Delta, choice.Message)
	if bool(message.Reasoning || message.ReasoningContent) || message.Content.hasReasoning {
		text.reasoningIsMarked()
	}
	if err := text.write(message.Content.text); err != nil {
		return false, err
	}
	switch choice.FinishReason {
	case "":
		return false, nil
	case "stop", "eos", "eos_token", "end_turn":
		return true, nil
	case "length":
		return false, errors.New("the model ran out of tokens before the end of its answer; max_tokens under [llm] sets that limit")
	case "tool_calls", "function_call":
		return false, errors.New("the model asked for a tool, and it has none here")
	}
	return false, fmt.Errorf("the model's answer was stopped early (%s)", choice.FinishReason)
}

// readEvents reads server-sent events. Chat servers put each chunk on one line.
func readEvents(stream io.Reader, text *answer) error {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxEvent)
	unfinished := errors.New("the model's server did not answer with a chat stream; check base_url under [llm]")
	for lines.Scan() {
		field, data, _ := bytes.Cut(lines.Bytes(), []byte(":"))
		if data = bytes.TrimSpace(data); string(field) == "error" {
			return fmt.Errorf("the model's server reported an error: %s", data)
		}
		if string(field) != "data" || len(data) == 0 {
			continue
		}
		if finished, err := readChunk(data, text); finished || err != nil {
			return err
		}
		unfinished = errUnfinished
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%w: %w", errUnfinished, err)
	}
	return unfinished
}

// readWhole reads the reply of a server that does not stream.
func readWhole(stream io.Reader, text *answer) error {
	data, err := io.ReadAll(io.LimitReader(stream, maxEvent))
	if err != nil {
		return fmt.Errorf("%w: %w", errUnfinished, err)
	}
	if finished, err := readChunk(data, text); finished || err != nil {
		return err
	}
	return errUnfinished
}
