package mcpserver

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func FuzzJournal(f *testing.F) {
	f.Add("open k d 1 act_1\nopen l d 2 \ndone k\nopen m d 3 ac")
	f.Fuzz(func(t *testing.T, data string) {
		for key, c := range readJournal(data) {
			if again := readJournal(string(c.line(true)))[key]; again == nil || *again != *c {
				t.Errorf("%+v was read back as %+v", c, again)
			}
		}
	})
}

func TestJournalStaysSmallAndKeepsWhatIsOpen(t *testing.T) {
	path := filepath.Join(t.TempDir(), "calls")
	all := newCalls()
	if err := all.open(path); err != nil {
		t.Fatal(err)
	}
	kept, _, _ := all.claim("kept", true)
	for i := range 2 * rewriteAfter {
		c, _, err := all.claim(fmt.Sprint(i), false)
		if err != nil {
			t.Fatal(err)
		}
		all.leave(c, true)
	}
	all.close()
	data, _ := os.ReadFile(path)
	if open := readJournal(string(data)); len(open) != 1 || open[kept.key] == nil || len(data) > rewriteAfter*100 {
		t.Errorf("%d bytes hold %v", len(data), open)
	}
}
