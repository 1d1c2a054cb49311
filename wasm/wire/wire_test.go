package wire_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
	"pgregory.net/rapid"

	"github.com/ancientos/ancient/wasm/wire"
)

func TestWhatIsAppendedReadsBackHereAndInALibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, flag := rapid.Int64().Draw(t, "n"), rapid.Bool().Draw(t, "flag")
		text := strings.Repeat(rapid.String().Draw(t, "text"), rapid.SampledFrom([]int{1, 30, 30000}).Draw(t, "times"))
		message := wire.AppendBool(wire.AppendString(wire.AppendInt(wire.AppendArray(nil, 3), n), text), flag)

		r := wire.NewReader(string(message))
		if r.Array() != 3 || r.Int() != n || r.String() != text || r.Bool() != flag || r.Err() != nil {
			t.Fatal("our reader disagrees", r.Err())
		}
		var theirs struct {
			N    int64
			Text string
			Flag bool
		}
		if err := msgpack.Unmarshal(message, &theirs); err != nil || theirs.N != n || theirs.Text != text || theirs.Flag != flag {
			t.Fatal("the library disagrees", err)
		}
	})
}

func TestScanRefuses(t *testing.T) {
	for message, want := range map[string]error{
		"\xdd\xff\xff\xff\xff":                   wire.ErrTruncated,
		"\xa5ab":                                 wire.ErrTruncated,
		strings.Repeat("\x91", 200_000) + "\x01": wire.ErrDepth,
		"\xdd\x00\x02\x00\x00" + strings.Repeat("\x01", 0x0002_0000): wire.ErrValues,
		"\x01\x01":               wire.ErrTrailing,
		"\x82\xa1a\x01\xa1a\x02": wire.ErrDuplicate,
		"\x81\x01\x01":           wire.ErrKey,
		"\xa1\xff":               wire.ErrEncoding,
		"\xd4\x01\x01":           wire.ErrExtension,
		"\xca\x7f\xc0\x00\x00":   wire.ErrNumber,
	} {
		if err := wire.Scan(message); !errors.Is(err, want) {
			t.Errorf("Scan(%.20q) = %v, want %v", message, err, want)
		}
	}
}

// Whatever passes Scan means the same as JSON as it does to a general decoder.
func FuzzScan(f *testing.F) {
	f.Add("\x83\xa1a\x92\xc0\xcb\x3f\xf8\x00\x00\x00\x00\x00\x00\xa1b\xa3\"\n\x01\xa1c\xd1\xff\x00")
	f.Add("\xcf\xff\xff\xff\xff\xff\xff\xff\xff")
	f.Fuzz(func(t *testing.T, message string) {
		if wire.Scan(message) != nil {
			return
		}
		decoder := msgpack.NewDecoder(strings.NewReader(message))
		decoder.UseLooseInterfaceDecoding(true)
		decoded, err := decoder.DecodeInterfaceLoose()
		theirs, _ := json.Marshal(decoded)
		var want, got any
		if err = errors.Join(err, json.Unmarshal(theirs, &want), json.Unmarshal(wire.AppendJSON(nil, message), &got)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v (%v)", got, want, err)
		}
	})
}
