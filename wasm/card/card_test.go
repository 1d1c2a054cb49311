package card_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/wasm/wire"
)

func TestVisibleLeavesNothingThatHidesOrReorders(t *testing.T) {
	for r := range unicode.MaxRune {
		hides := unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Other_Default_Ignorable_Code_Point)
		if hides && strings.ContainsRune(card.VisibleLine(string(r)), r) {
			t.Errorf("%U stays hidden", r)
		}
	}
	if got := card.Visible("naïve 日本 ❤️\n\ta\rb\xff"); got != "naïve 日本 ❤️\n\ta⟨U+000D⟩b⟨U+FFFD⟩" {
		t.Errorf("got %q", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		once := card.Visible(string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")))
		if card.Visible(once) != once || !utf8.ValidString(card.Clip(once, rapid.IntRange(0, 20).Draw(t, "limit"))) {
			t.Fatalf("%q is not stable", once)
		}
	})
}

// The generated codec must agree with what the json tags say, for any value of any card.
func TestEachCardEncodesAsItsTagsSay(t *testing.T) {
	for kind, generator := range map[card.Kind]*rapid.Generator[card.Card]{
		card.KindAction: cards[card.Action](), card.KindReview: cards[card.Review](), card.KindQueue: cards[card.Queue](),
		card.KindRefusal: cards[card.Refusal](), card.KindUnavailable: cards[card.Unavailable](),
		card.KindCatalog: cards[card.Catalog](), card.KindTimeline: cards[card.Timeline](), "from_a_newer_host": cards[card.Report](),
	} {
		rapid.Check(t, func(t *rapid.T) {
			c := generator.Draw(t, "card")
			c.Head().Kind = kind
			encoded := string(c.AppendWire(nil))
			r := wire.NewReader(encoded)
			read := card.Read(&r)
			if r.Err() != nil || reflect.TypeOf(read) != reflect.TypeOf(c) || string(read.AppendWire(nil)) != encoded {
				t.Fatalf("read %#v (%v)", read, r.Err())
			}
			fromJSON := card.New(kind)
			if err := json.Unmarshal(wire.AppendJSON(nil, encoded), fromJSON); err != nil || !reflect.DeepEqual(fromJSON, read) {
				t.Fatalf("as JSON it reads %#v (%v)", fromJSON, err)
			}
		})
	}
}

func cards[T any]() *rapid.Generator[card.Card] {
	return rapid.Map(rapid.Make[T](), func(c T) card.Card { return any(&c).(card.Card) })
}
