package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ancientos/ancient/host/config"
)

func TestASecretStaysRedactedWhateverHappensToItsFile(t *testing.T) {
	dir := t.TempDir()
	path, reader := filepath.Join(dir, "key"), config.NewSecretReader(dir)
	save := func(value string) {
		if err := os.WriteFile(path, []byte(value), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("first-value\r\n")
	save(wide)
	secrets, _ := reader.Read(map[string]config.Secret{"key": {File: "key"}})
	if value, err := secrets.Get("key"); value != "first-value" || strings.Contains(secrets.Redact(wide), "v\x00a") {
		t.Fatalf("a UTF-16 file gave %q, %v", value, err)
	}
	for _, value := range []string{"other-value", "t", "third-value"} { // "t" is a write half done
		if save(value); secrets.Redact(value) != "[secret key]" {
			t.Errorf("the renewed value %s is shown", value)
		}
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	secrets, _ = reader.Read(nil)
	if got := secrets.Redact("text first-value other-value third-value"); got != "text"+strings.Repeat(" [secret key]", 3) {
		t.Error(got)
	}
}
