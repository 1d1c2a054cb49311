package plugin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/plugin"
	"github.com/ancientos/ancient/host/plugin/grant"
	"github.com/ancientos/ancient/host/plugin/plugintest"
)

// BenchmarkVault times the notes plugin's open_tasks over notes of 4 KB each.
func BenchmarkVault(b *testing.B) {
	for _, size := range []int{500, 5000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			r, dir := newRig(b), b.TempDir()
			note := strings.Repeat("A line of ordinary prose, of about the length that people write.\n", 62) + "- [ ] A task\n"
			for i := range size {
				r.must(os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".md")), []byte(note), 0o600))
			}
			hash := r.install("notes", plugintest.Build(b, "../../plugins/notes")).Hash
			r.must(r.grant("notes", grant.Choices{Places: map[string]string{"notes": dir}}))
			r.Configure(nil, []plugin.Observation{{Plugin: "notes", Name: "open_tasks", Pin: hash}})
			for b.Loop() {
				reading, err := r.published.Load().Observations[0].Read(b.Context())
				r.must(err)
				contains(b, reading.Summary, fmt.Sprintf("Open tasks: %d.", size))
			}
		})
	}
}
