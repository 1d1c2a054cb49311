// Bench measures Ancient beside its peers, through the real binary and a real
// socket, and prints a Markdown table. Run it from the root of the repository.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

type row struct {
	name    string
	measure func(*bench) error
}

var rows = []row{
	{"route", (*bench).route},
	{"cycle", (*bench).cycle},
	{"question", (*bench).question},
	{"history", (*bench).history},
	{"start", (*bench).startUp},
	{"ask", (*bench).oneShot},
	{"composed", (*bench).composed},
	{"file", (*bench).largeFile},
	{"moves", (*bench).moves},
	{"draft", (*bench).draft},
	{"search", (*bench).search},
	{"trash", (*bench).trash},
	{"message", (*bench).largeMessage},
	{"capabilities", (*bench).manyCapabilities},
	{"plugin", (*bench).plugin},
	{"gateway", (*bench).gateway},
}

// sizes are what a run measures with.
type sizes struct {
	period                         time.Duration
	rounds                         int
	records, reviews, capabilities int
	// steps is the length of a long plan, and files the number that are searched.
	steps, files int
	fileBytes    int64
}

var (
	full = sizes{
		period: 2 * time.Second, rounds: 7, records: 1_000_000, reviews: 10_000, capabilities: 1000,
		steps: 3000, files: 10_000, fileBytes: 1 << 30,
	}
	quick = sizes{
		period: 200 * time.Millisecond, rounds: 1, records: 4000, reviews: 200, capabilities: 100,
		steps: 100, files: 100, fileBytes: 16 << 20,
	}
)

func main() {
	log.SetFlags(0)
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	userCache, _ := os.UserCacheDir() // without one, the cache is a folder here
	picked := flag.String("rows", strings.Join(names, ","), "the rows to measure")
	small := flag.Bool("quick", false, "only show that each row runs: short and small, so the figures mean little")
	alone := flag.Bool("no-peers", false, "leave out the peers that must be installed")
	period := flag.Duration("time", 0, "how long each figure is measured (default 2s)")
	cache := flag.String("cache", filepath.Join(userCache, "ancient-bench"), "where the large home and the built programs are kept")
	binary := flag.String("binary", "", "the ancient program to measure (default: build it)")
	beBare := flag.Bool("serve-bare", false, "be the echo and the MCP server with which some rows compare")
	flag.Parse()
	if *beBare {
		log.Fatal(serveBare())
	}

	b := &bench{sizes: full, cache: *cache, binary: *binary, peers: !*alone}
	if *small {
		b.sizes = quick
	}
	if *period > 0 {
		b.period = *period
	}
	var chosen []row
	for name := range strings.SplitSeq(*picked, ",") {
		i := slices.Index(names, strings.TrimSpace(name))
		if i < 0 {
			log.Fatalf("there is no row %q; the rows are %s", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, rows[i])
	}
	if err := b.run(chosen); err != nil {
		log.Fatal(err)
	}
}

// run goes on past a row that fails, and reports it after the table.
func (b *bench) run(chosen []row) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b.ctx = ctx
	defer b.cleanUpTo(0)
	if err := b.prepare(); err != nil {
		return err
	}
	for _, r := range chosen {
		if ctx.Err() != nil {
			break
		}
		log.Printf("measuring %s", r.name)
		kept := len(b.cleanUps)
		if err := r.measure(b); err != nil {
			b.faults = append(b.faults, fmt.Errorf("%s: %w", r.name, err))
		}
		b.cleanUpTo(kept)
	}
	fmt.Print(b.markdown(b.sizes))
	return errors.Join(b.faults...)
}
