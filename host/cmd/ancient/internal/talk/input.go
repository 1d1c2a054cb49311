package talk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/ancientos/ancient/host/config"
	"github.com/ancientos/ancient/ws/client"
)

// maxInput is the server's limit on parameters, checked here so that a wrong
// file is not read whole.
const maxInput = 4 << 20

// readParams turns key=value and key=PATH arguments into a JSON object of
// strings, which the server converts by the capability's schema.
func readParams(pairs, files []string, stdin io.Reader) (json.RawMessage, error) {
	params := map[string]string{}
	stdinUsed := false
	for i, pair := range append(pairs[:len(pairs):len(pairs)], files...) {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("%q is not key=value; quote a value that has spaces", pair)
		}
		if _, twice := params[key]; twice {
			return nil, fmt.Errorf("%s is given twice", key)
		}
		if i >= len(pairs) {
			if value == "-" && stdinUsed {
				return nil, errors.New("only one parameter can come from standard input")
			}
			stdinUsed = stdinUsed || value == "-"
			content, err := readInput(value, stdin)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
			value = string(content)
		}
		if !utf8.ValidString(value) {
			return nil, fmt.Errorf("%s is not UTF-8 text", key)
		}
		params[key] = value
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // markup would grow sixfold against the limit
	err := encoder.Encode(params)
	return bytes.TrimSpace(encoded.Bytes()), err
}

func readInput(path string, stdin io.Reader) ([]byte, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }() // it was only read
		stdin = file
	}
	content, err := io.ReadAll(io.LimitReader(stdin, maxInput+1))
	if len(content) > maxInput {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxInput>>20)
	}
	return content, err
}

// readPlan refuses a field that it does not know: a misspelt "params" would
// otherwise request something else than was written.
func readPlan(path string, stdin io.Reader) (client.Invocation, error) {
	content, err := readInput(path, stdin)
	if err != nil {
		return client.Invocation{}, err
	}
	var plan struct {
		Objective string        `json:"objective"`
		Steps     []client.Step `json:"steps"`
	}
	content = config.Text(content)
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.DisallowUnknownFields()
	switch err = decoder.Decode(&plan); {
	case !utf8.Valid(content):
		err = errors.New("it is not UTF-8 text")
	case errors.Is(err, io.EOF):
		err = errors.New("it is empty")
	case err != nil:
		err = fmt.Errorf("line %d: %w", errorLine(content, err), err)
	case decoder.More():
		err = errors.New("more follows its closing brace")
	case len(plan.Steps) == 0:
		err = errors.New("it has no steps")
	}
	if err != nil {
		err = fmt.Errorf(`cannot read the plan: %w; write {"steps": [{"capability": NAME, "params": {...}}, ...]}`, err)
	}
	return client.Invocation{Objective: plan.Objective, Steps: plan.Steps}, err
}

// errorLine finds the line of a decoding error. One without a place is at the end.
func errorLine(content []byte, err error) int {
	offset := int64(len(bytes.TrimSpace(content)))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset - 1
	} else if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mistyped.Offset
	} else if field, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		offset = int64(bytes.Index(content, []byte(field)))
	}
	return 1 + bytes.Count(content[:max(0, min(offset, int64(len(content))))], []byte("\n"))
}
