//go:build interop

package interop

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/ancientos/ancient/adapters/chen/chentest"
	"github.com/ancientos/ancient/adapters/chen/chentest/noxtest"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
)

// installed returns the path of a program that install.sh provides.
func installed(t *testing.T, name string) string {
	program := filepath.Join(apptest.Checkout(), ".tools", "interop", "bin", name)
	if _, err := os.Stat(program); err != nil {
		t.Fatal("run `sh build/interop/install.sh` first: ", err)
	}
	return program
}

// The torrent has a padding file, and qBittorrent is set to remove whatever has finished.
func TestQBittorrent5(t *testing.T) {
	program := installed(t, "qbittorrent-nox")
	for name, magnet := range map[string]bool{"torrent": false, "magnet": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			world, err := chentest.New(t.TempDir(), chentest.Options{})
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(world.Close)
			release := chentest.Episode("Pioneer.One.S01E02.1080p.x264-VODO", 4_000_000)
			release.Magnet = magnet
			release.Pad()
			world.Indexer.Offer(noxtest.Seed(t, program, release))
			downloader := noxtest.Start(t, program)
			downloader.RemoveAtRatioZero()

			operator := apptest.Start(t, downloader.TOML(world)).Operator()
			review := operator.Ask("get Pioneer One s01e02").Review
			operator.Decide(review.ApproveBinding)
			if ended := operator.Settled(review.Action); ended.Action.Outcome != card.OutcomeObserved {
				t.Fatal(ended.Text())
			}
			video, err := os.ReadFile(filepath.Join(world.Library, "Pioneer One", "Season 01", "Pioneer One - S01E02.mkv"))
			if err != nil || !bytes.Equal(video, release.Files[0].Data) {
				t.Errorf("the library has %d bytes that are not the video: %v", len(video), err)
			}
			if left := downloader.Transfers(); len(left) != 1 || left[0].State != "stoppedUP" {
				t.Errorf("qBittorrent has %+v", left)
			}
		})
	}
}
