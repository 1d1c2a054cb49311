package discord

import (
	"strings"
	"testing"
)

func FuzzFence(f *testing.F) {
	for _, seed := range []string{"", "`", "``", "`````", "a\n```go\nb", strings.Repeat("😀", 16), strings.Repeat("😀", 17), "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const limit = 40
		fenced, whole := fence(text, limit)
		inside := strings.TrimSuffix(strings.TrimPrefix(fenced, "```\n"), "\n```")
		if length(fenced) > limit || strings.Contains(inside, "```") || !whole && !strings.HasSuffix(inside, "…") {
			t.Errorf("%q became %q", text, fenced)
		}
	})
}
