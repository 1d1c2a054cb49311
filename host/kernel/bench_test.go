package kernel_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/kernel"
)

// These leave out the socket, to profile the kernel. `make bench` measures the whole.

const unlimited = "[limits]\nrequests_per_second = 0"

func BenchmarkQuestion(b *testing.B) {
	user := apptest.Start(b, unlimited).Operator()
	questions := []string{"how are things looking", "anything stuck?", "who may approve what", "show me how the parts connect"}
	for i := 0; b.Loop(); i++ {
		user.Ask(questions[i%len(questions)])
	}
}

func BenchmarkCycle(b *testing.B) {
	for _, parallelism := range []int{1, 32} {
		b.Run(fmt.Sprint("clients_per_core=", parallelism), func(b *testing.B) {
			h := apptest.Start(b, apptest.NewTarget(b).Lamp("require_lich", unlimited))
			var lamps atomic.Int64
			b.SetParallelism(parallelism)
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for user := h.Operator(); pb.Next(); {
					review := user.Invoke("lamp_set", fmt.Sprintf(`{"name":"%d"}`, lamps.Add(1))).Review
					reply, err := user.Session.Decide(b.Context(), kernel.Decision{Binding: review.ApproveBinding, Run: true})
					if err != nil {
						b.Error(err)
					} else if reply := apptest.Pick(reply); reply.Refusal != nil || reply.Unavailable != nil {
						b.Error(reply.Text())
					}
				}
			})
			b.ReportMetric(float64(h.Kernel.Stats().Syncs)/float64(b.N), "syncs/op")
		})
	}
}

func BenchmarkRead(b *testing.B) {
	h := apptest.Start(b, unlimited)
	if err := os.WriteFile(filepath.Join(h.Home.Workspace(), "a.txt"), bytes.Repeat([]byte("a"), 100), 0o600); err != nil {
		b.Fatal(err)
	}
	for user := h.Operator(); b.Loop(); {
		user.Invoke("files_read", `{"path":"a.txt"}`)
	}
}
