package fold_test

import (
	"testing"

	"github.com/ancientos/ancient/wasm/route/fold"
)

func TestString(t *testing.T) {
	for text, want := range map[string]string{
		"Ｄｅｌｅｔｅ 𝐈𝐓 ⓝⓄⓦ 𝟗？":                  "delete it now 9?",
		"ÀÿĀĞĳıŁńŒŘśŧŮŵŸžſ e\u0301":         "ayagiilnorstuwyzs e",
		"АВЕКМНОРСТХ аеорсухіјѕ":            "abekmhopctx aeopcyxijs",
		"ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ αικνορτυχ":          "abezhikmnoptyx aikvoptux",
		"a\u200b\u202e\ufeff\x00b\u00a0“c’": `ab "c'`,
		"ж字👍":                               "\x02\x02\x01",
	} {
		if got := fold.String(text); got != want {
			t.Errorf("String(%q) = %q, want %q", text, got, want)
		}
	}
}
