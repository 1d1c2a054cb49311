package main

import (
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v4/cpu"
)

// figure is a measurement. The zero one was not taken.
type figure struct {
	value float64
	unit  string
}

func perSecond(rate float64) figure       { return figure{rate, "/s"} }
func milliseconds(d time.Duration) figure { return figure{d.Seconds() * 1000, " ms"} }
func megabytes(bytes float64) figure      { return figure{bytes / 1e6, " MB"} }

// each is the share of one of n jobs.
func (f figure) each(n int) figure { return figure{f.value / float64(n), f.unit} }

// String keeps three significant digits.
func (f figure) String() string {
	if f.unit == "" {
		return ""
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f.value, 'g', 3, 64), 64)
	return humanize.Commaf(rounded) + f.unit
}

// target bounds a line's ratio if it has a peer, and else its figure.
type target struct{ least, most float64 }

func atLeast(n float64) target { return target{n, math.Inf(1)} }
func atMost(n float64) target  { return target{0, n} }

// line is one line of the table.
type line struct {
	job    string
	ours   figure
	peer   string
	theirs figure
	target target
}

func (l line) cells() []string {
	judged, ratio, peer := l.ours, "", ""
	if l.peer != "" {
		judged, peer = figure{math.NaN(), "×"}, l.peer+": not measured"
	}
	if l.theirs.unit != "" {
		judged.value = l.ours.value / l.theirs.value
		ratio, peer = judged.String(), l.peer+": "+l.theirs.String()
	}
	var bound, met string
	switch {
	case l.target.least > 0:
		bound = "≥ " + figure{l.target.least, judged.unit}.String()
	case l.target.most > 0:
		bound = "≤ " + figure{l.target.most, judged.unit}.String()
	}
	switch {
	case bound == "" || math.IsNaN(judged.value):
	case judged.value >= l.target.least && judged.value <= l.target.most:
		met = "yes"
	default:
		met = "**no**"
	}
	return []string{l.job, l.ours.String(), peer, ratio, bound, met}
}

type table struct{ lines []line }

func (t *table) add(lines ...line) { t.lines = append(t.lines, lines...) }

func (t *table) markdown(s sizes) string {
	var out strings.Builder
	out.WriteString("| job | Ancient | peer or limit | ratio | target | met |\n| --- | --: | --- | --: | --: | --- |\n")
	for _, l := range t.lines {
		out.WriteString("| " + strings.Join(l.cells(), " | ") + " |\n")
	}
	processor := "an unknown processor"
	if all, err := cpu.Info(); err == nil && len(all) > 0 {
		processor = all[0].ModelName
	}
	fmt.Fprintf(&out, "\nThe ratio is Ancient's figure over the peer's. Each rate was measured for %v. "+
		"Servers and their clients shared %d cores of %s (%s/%s, %s).\n",
		s.period, runtime.NumCPU(), processor, runtime.GOOS, runtime.GOARCH, runtime.Version())
	return out.String()
}

func count(n int) string { return humanize.Comma(int64(n)) }
