package app_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

func BenchmarkStart(b *testing.B) {
	for _, n := range []int{1, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var config strings.Builder
			for i := range n {
				config.WriteString(strings.NewReplacer("capability.lamp", fmt.Sprint("capability.lamp", i), "} lamp", fmt.Sprint("} lamp", i)).Replace(lamp))
			}
			h := apptest.Start(b, config.String())
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				h.Stop()
				b.StartTimer()
				h.Start()
			}
		})
	}
}
