package adapter_test

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/adapter"
)

// restarted returns a set that knows values, and one that has only their fingerprints.
func restarted(values map[string]string) (before, after *adapter.Secrets) {
	var first, second adapter.Redactor
	var saved []adapter.Fingerprint
	first.KeepFingerprints(nil, func(prints []adapter.Fingerprint) { saved = prints })
	before = first.Secrets(values, nil)
	second.KeepFingerprints(saved, func([]adapter.Fingerprint) {})
	return before, second.Secrets(nil, nil)
}

func TestFingerprintsRedactWhatTheValuesWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(length int) (text string) {
		for range length {
			text += []string{"a", "b", "/", "é", " "}[random.IntN(5)]
		}
		return text
	}
	for range 300 {
		key := word(8 + random.IntN(20))
		longer := key + word(3)
		pieces := []string{key, longer, key[:7], url.QueryEscape(key), word(5), "\n"}
		var text string
		for range 8 {
			text += pieces[random.IntN(len(pieces))]
		}
		before, after := restarted(map[string]string{"key": key, "longer": longer})
		if want, got := before.Redact(text), after.Redact(text); got != want || strings.Contains(got, key) {
			t.Fatalf("with %q and %q, %q became %q, not %q", key, longer, text, got, want)
		}
	}
}

func BenchmarkRedact(b *testing.B) {
	text := strings.Repeat("2027-01-02 caddy[312]: request served in 12 ms\n", 2200)
	before, after := restarted(map[string]string{"key": "k3y-0f-th3-lamps"})
	for name, secrets := range map[string]*adapter.Secrets{"values": before, "fingerprints": after} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				secrets.Redact(text)
			}
		})
	}
}
