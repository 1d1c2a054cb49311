package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ancientos/ancient/build/train/corpus"
	"github.com/ancientos/ancient/wasm/card"
)

// result is what the router and its peer made of one sentence.
type result struct {
	corpus.Sentence
	set     string
	route   card.Route
	peer    card.Intent // empty if the peer did not run
	trained bool        // the same words are in the training data
}

func (r result) right() bool     { return slices.Contains(r.Want, r.route.Intent) }
func (r result) peerRight() bool { return slices.Contains(r.Want, r.peer) }
func (r result) even() bool      { return r.Line%2 == 0 }
func (r result) odd() bool       { return !r.even() }

// suite is one folder of evaluation sets.
type suite struct {
	dir, extension string
	results        []result
}

func filter(results []result, keep func(result) bool) []result {
	return slices.DeleteFunc(slices.Clone(results), func(r result) bool { return !keep(r) })
}

func share(results []result, is func(result) bool) string {
	if len(results) == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(len(filter(results, is)))/float64(len(results)))
}

func (s *suite) wrongDecisions() int {
	return len(filter(s.results, func(r result) bool { return r.route.Intent == card.LichDecision && !r.right() }))
}

func (s *suite) print(w io.Writer, errors bool) {
	const row = "%-13s %6v %7v %7v %11v %10v %7v %7v %14v %12v\n"
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n"+row, s.dir,
		"set", "lines", "target", "right", "even lines", "odd lines", "errors", "NLP.js", "NLP.js errors", "in training")
	for _, set := range sets {
		all := filter(s.results, func(r result) bool { return r.set == set.name })
		if len(all) == 0 {
			continue
		}
		peer, peerErrors := "-", "-"
		if all[0].peer != "" {
			peer, peerErrors = share(all, result.peerRight), fmt.Sprint(len(all)-len(filter(all, result.peerRight)))
		}
		fmt.Fprintf(&b, row, set.name, len(all), fmt.Sprint(set.target, "%"), share(all, result.right),
			share(filter(all, result.even), result.right), share(filter(all, result.odd), result.right),
			len(all)-len(filter(all, result.right)), peer, peerErrors,
			len(filter(all, func(r result) bool { return r.trained })))
	}
	fmt.Fprintf(&b, "wrongly taken for a Lich decision: %d\n", s.wrongDecisions())
	fmt.Fprintf(&b, "model's confidence against its accuracy: %s\n", s.calibration())
	fmt.Fprintf(&b, "worst confusions on even lines:\n%s\n", s.confusions())
	if errors {
		for _, r := range s.visibleErrors() {
			fmt.Fprintf(&b, "%s:%d %q: %s (%s, %d%%), want %s\n",
				r.set, r.Line, r.Text, r.route.Intent, r.route.DecidedBy, r.route.Confidence, r.wanted())
		}
	}
	_, _ = io.WriteString(w, b.String())
}

// visibleErrors leaves out the odd lines and the fresh set, so that nobody can tune on them.
func (s *suite) visibleErrors() []result {
	return filter(s.results, func(r result) bool { return r.even() && r.set != "hard_fresh" && !r.right() })
}

func (r result) wanted() string {
	if r.set == "readonly" {
		return "no change"
	}
	return string(r.Want[0])
}

func (s *suite) confusions() string {
	counts := map[string]int{}
	for _, r := range s.visibleErrors() {
		counts[r.wanted()+" taken for "+string(r.route.Intent)]++
	}
	worst := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
	var b strings.Builder
	for _, confusion := range worst[:min(5, len(worst))] {
		fmt.Fprintf(&b, "%4d  %s\n", counts[confusion], confusion)
	}
	return b.String()
}

// calibration gives the accuracy of the model's answers in each band of confidence.
func (s *suite) calibration() string {
	var bands []string
	for _, band := range [][2]int{{0, 49}, {50, 69}, {70, 89}, {90, 99}} {
		answers := filter(s.results, func(r result) bool {
			return r.route.DecidedBy == "model" && r.route.Intent != card.Unknown && r.set != "readonly" &&
				r.route.Confidence >= band[0] && r.route.Confidence <= band[1]
		})
		bands = append(bands, fmt.Sprintf("%d-%d: %s of %d", band[0], band[1], share(answers, result.right), len(answers)))
	}
	return strings.Join(bands, ", ")
}
