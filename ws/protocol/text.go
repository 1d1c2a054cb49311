package protocol

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/wire"
)

// number is a JSON number as it was written, so that none is rounded.
type number string

func (n number) MarshalJSON() ([]byte, error) { return []byte(n), nil }

func (n number) EncodeMsgpack(encoder *msgpack.Encoder) error {
	if i, err := strconv.ParseInt(string(n), 10, 64); err == nil {
		return encoder.EncodeInt(i)
	}
	if u, err := strconv.ParseUint(string(n), 10, 64); err == nil {
		return encoder.EncodeUint(u)
	}
	f, err := strconv.ParseFloat(string(n), 64)
	if err != nil || !strings.ContainsAny(string(n), ".eE") {
		return fmt.Errorf("the number %.40s does not fit in 64 bits", string(n))
	}
	return encoder.EncodeFloat64(f)
}

// textParser holds JSON to the bounds that wire.Scan sets for MessagePack. The
// tokenizer itself refuses duplicate keys, bad UTF-8 and lone surrogates.
type textParser struct {
	jsontext.Decoder
	values int
}

var textParsers = sync.Pool{New: func() any { return new(textParser) }}

func parseText(message string) (any, error) {
	p := textParsers.Get().(*textParser)
	defer textParsers.Put(p)
	p.Reset(strings.NewReader(message))
	p.values = 0
	value, err := p.value()
	if err == nil {
		if _, end := p.ReadToken(); end != io.EOF {
			err = wire.ErrTrailing
		}
	}
	if err != nil {
		return nil, fmt.Errorf("not acceptable JSON: %w", explain(err))
	}
	return value, nil
}

// explain words a tokenizer's error as the same fault in MessagePack is worded.
func explain(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return wire.ErrTruncated
	case errors.Is(err, jsontext.ErrDuplicateName):
		return wire.ErrDuplicate
	case errors.As(err, &syntax):
		return fmt.Errorf("%s, at byte %d", card.VisibleLine(card.Clip(syntax.Err.Error(), 200)), syntax.ByteOffset)
	}
	return err
}

func (p *textParser) value() (any, error) {
	if p.values++; p.values > wire.MaxValues {
		return nil, wire.ErrValues
	}
	if p.StackDepth() > wire.MaxDepth {
		return nil, wire.ErrDepth
	}
	token, err := p.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return p.object()
	case '[':
		return p.array()
	case '"':
		return token.String(), nil
	case '0':
		digits := token.String()
		if _, err := strconv.ParseFloat(digits, 64); err != nil {
			return nil, wire.ErrNumber
		}
		return number(digits), nil
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, nil
}

func (p *textParser) object() (any, error) {
	fields := map[string]any{}
	for {
		token, err := p.ReadToken()
		if err != nil || token.Kind() == '}' {
			return fields, err
		}
		key := token.String()
		if fields[key], err = p.value(); err != nil {
			return nil, err
		}
	}
}

func (p *textParser) array() (any, error) {
	list := []any{}
	for p.PeekKind() != ']' {
		value, err := p.value()
		if err != nil {
			return nil, err
		}
		list = append(list, value)
	}
	_, err := p.ReadToken()
	return list, err
}

// peekText returns a string of the outermost map, reading no further than it.
func peekText(message, key string) string {
	decoder := jsontext.NewDecoder(strings.NewReader(message),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return ""
	}
	for decoder.PeekKind() == '"' {
		name, err := decoder.ReadToken()
		if err != nil {
			break
		}
		if name.String() == key && decoder.PeekKind() == '"' {
			if value, err := decoder.ReadToken(); err == nil {
				return value.String()
			}
			break
		}
		if decoder.SkipValue() != nil {
			break
		}
	}
	return ""
}
