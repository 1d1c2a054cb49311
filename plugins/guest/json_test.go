package guest_test

import (
	"encoding/json"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ancientos/ancient/plugins/guest"
)

// decode reads a value through the guest's methods, as encoding/json would give it.
func decode(j guest.JSON) any {
	switch strings.TrimSpace(string(j))[0] {
	case '{':
		object := map[string]any{}
		for key, value := range j.Members {
			object[key] = decode(value)
		}
		return object
	case '[':
		array := []any{}
		for _, item := range j.Items() {
			array = append(array, decode(item))
		}
		return array
	case '"':
		return j.Text()
	case 't', 'f':
		return j.Bool()
	case 'n':
		return nil
	}
	return j.Float()
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a": [1, -2.5e3, true, null, {}], "": {"b\"": "x\\\n\u00e9\ud83d\ude00\ud800\/"}}`,
		` [ [], "]", "\\" ] `, `"\u12`, `{"a"`, `]`, `7`, "\x00\"\t",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		j := guest.JSON(text)
		_, _, _, _ = j.Get("a").Int(), j.Items(), j.Text(), j.Bool() // malformed text must not panic
		if unescaped, err := url.QueryUnescape(guest.Escape(text)); err != nil || unescaped != text {
			t.Errorf("Escape(%q) reads back as %q, %v", text, unescaped, err)
		}
		if !utf8.ValidString(text) {
			return
		}
		var want any
		if json.Unmarshal([]byte(text), &want) == nil && !reflect.DeepEqual(decode(j), want) {
			t.Errorf("%s reads as %#v, want %#v", text, decode(j), want)
		}
		var back map[string][]string
		if err := json.Unmarshal([]byte(guest.Object(text, []string{text})), &back); err != nil || back[text][0] != text {
			t.Errorf("%q is written so that it reads back as %q, %v", text, back, err)
		}
	})
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	for _, n := range []int{0, -1, 1<<31 - 1, 1<<(strconv.IntSize-2) + 1} {
		if got := guest.Object("n", n).Get("n").Int(); got != n {
			t.Errorf("%d reads back as %d", n, got)
		}
	}
}
