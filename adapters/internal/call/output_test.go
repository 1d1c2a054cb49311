package call_test

import (
	"strings"
	"testing"

	"github.com/ancientos/ancient/adapters/internal/call"
	"github.com/ancientos/ancient/host/adapter"
)

func TestACutLeavesNoPartOfASecret(t *testing.T) {
	secret := strings.Repeat("Z", 200)
	secrets := adapter.NewSecrets(map[string]string{"s": secret}, nil)
	for _, filler := range []int{1, 1000} { // redaction shrinks the first output far more
		for shift := 0; shift < 1200; shift += 97 {
			var output call.Output
			text := strings.Repeat(".", shift) + strings.Repeat(secret+strings.Repeat(".", filler), 2*call.ReadLimit/(200+filler))
			if n, err := output.Write([]byte(text)); n != len(text) || err != nil {
				t.Fatal(n, err)
			}
			if got := output.Text(secrets); strings.Contains(got, "Z") || len(got) > call.ReadLimit || !strings.Contains(got, "not kept") {
				t.Fatalf("%d bytes were kept, ending %q", len(got), got[max(0, len(got)-80):])
			}
		}
	}
}
