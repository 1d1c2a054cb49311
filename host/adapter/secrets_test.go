package adapter_test

import (
	"testing"

	"github.com/ancientos/ancient/host/adapter"
)

func TestRedactFindsASecretHoweverItIsEchoed(t *testing.T) {
	secrets := adapter.NewSecrets(map[string]string{"key": "ab+cd/ef=gh", "longer": "ab+cd/ef=gh-2"}, nil)
	for echoed, want := range map[string]string{
		"Bearer ab+cd/ef=gh.":          "Bearer [secret key].",
		"ab+cd/ef=gh-2":                "[secret longer]",
		"?k=ab%2Bcd%2Fef%3Dgh":         "?k=[secret key]",
		"see /x?k=ab%2bcd/ef=gh now":   "see [secret key] now",
		`{"k":"ab\u002Bcd\/ef=gh"}`:    `{"k":"[secret key]"}`,
		"<b>ab&#43;cd/ef=gh</b>":       "<b>[secret key]</b>",
		"YWIrY2QvZWY9Z2g=":             "[secret key]=",
		"100% of a&b is C:\\dir \xff.": "100% of a&b is C:\\dir \uFFFD.",
	} {
		if got := secrets.Redact(echoed); got != want {
			t.Errorf("Redact(%q) = %q, want %q", echoed, got, want)
		}
	}
}
