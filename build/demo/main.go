// Command demo runs a whole acquisition with no accounts. Ancient is the real
// program, on a temporary home; the indexer, qBittorrent and Plex are stand-ins
// on loopback, and the episode is made-up bytes.
package main

import (
	"bufio"
	"cmp"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/ancientos/ancient/adapters/chen/chentest"
)

func main() {
	binary := flag.String("binary", "", "the ancient program to use, instead of building it")
	download := flag.Duration("download", 10*time.Second, "how long the download takes")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, *binary, *download); err != nil && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, binary string, download time.Duration) error {
	dir, err := os.MkdirTemp("", "ancient-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	world, err := chentest.New(dir, chentest.Options{})
	if err != nil {
		return err
	}
	defer world.Close()
	world.Indexer.Offer(releases(download / 2)...)
	world.QBittorrent.SetDuration(download)
	world.Media.SetDelay(download / 5)

	fmt.Println("The indexer, qBittorrent and Plex are stand-ins on this machine. Nothing leaves it.")
	host, err := start(ctx, dir, binary, world.TOML())
	if err != nil {
		return err
	}
	defer host.stop()

	link, err := host.signIn(ctx)
	if err != nil {
		return err
	}
	inputEnded := relay(ctx, host)
	if err := host.acquire(ctx, link); err != nil {
		return err
	}
	if err := summarize(ctx, host, world.Library); err != nil {
		return err
	}

	fmt.Println("\nType to Ancient, such as \"what changed lately?\" or \"get Pioneer One s01e03\". Ctrl+C ends the demo and removes its files.")
	select {
	case <-inputEnded:
	case <-ctx.Done():
	}
	return nil
}

// releases gives Chen something to choose from, and a trap to pass over.
func releases(seedTime time.Duration) []chentest.Release {
	offer := func(title string, megabytes, seeders int) chentest.Release {
		r := chentest.Episode(title, megabytes*1_000_000)
		r.Seeders, r.MinimumSeedTime = seeders, seedTime
		return r
	}
	trap := offer("Pioneer.One.S01E02.1080p.WEB-FAKE", 1, 400)
	trap.Files = append(trap.Files, chentest.File{Name: trap.Title + "/codec.exe", Data: []byte("Not a program.")})
	return []chentest.Release{
		trap,
		offer("Pioneer.One.S01E02.1080p.x264-DEMO", 24, 58),
		offer("Pioneer.One.S01E02.720p.x264-DEMO", 12, 91),
		offer("Pioneer.One.S01E03.1080p.x264-DEMO", 8, 44),
		offer("Pioneer.One.S01.COMPLETE.1080p-DEMO", 1, 230),
	}
}

// shellForm is how cards print a message for a terminal: ancient ask "...".
var shellForm = regexp.MustCompile(`^.*ancient(?:\.exe)?'? ask "(.*)"$`)

// relay sends each typed line to Ancient, until the input ends.
func relay(ctx context.Context, host *ancient) <-chan struct{} {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			if text := strings.TrimSpace(lines.Text()); text != "" {
				_ = host.command(ctx, "ask", "--", shellForm.ReplaceAllString(text, "$1")).Run() // it prints its own refusals
			}
		}
	}()
	return ended
}

func summarize(ctx context.Context, host *ancient, library string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	videos, err := fs.Glob(os.DirFS(library), "*/*/*")
	if err != nil {
		return err
	}
	fmt.Printf("\nIn the library, %s: %s\n\n", library, cmp.Or(strings.Join(videos, ", "), "nothing"))
	return host.command(ctx, "evidence", "verify").Run()
}
