package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// benchmarkLine is a Go benchmark's name, and its values with their units.
var benchmarkLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(.*)$`)

// results holds Go benchmarks' times, by name and unit.
type results map[[2]string]figure

func (b *bench) goBenchmark(dir, pattern string) (results, error) {
	output, err := b.output(nil, "go", "test", "-C", dir, "-run", "^$", "-bench", pattern, "-benchtime", (b.period / 2).String())
	all := results{}
	for _, match := range benchmarkLine.FindAllStringSubmatch(string(output), -1) {
		for fields := strings.Fields(match[2]); len(fields) >= 2; fields = fields[2:] {
			value, err := strconv.ParseFloat(fields[0], 64)
			if err != nil {
				return nil, err
			}
			if fields[1] == "ns/op" {
				value /= 1000
			}
			all[[2]string{match[1], fields[1]}] = figure{value, " µs"}
		}
	}
	return all, err
}

func (r results) find(name, unit string) (figure, error) {
	f, found := r[[2]string{name, unit}]
	if !found {
		return f, fmt.Errorf("the benchmark %s gave no %s", name, unit)
	}
	return f, nil
}

func (b *bench) plugin() error {
	ours, err := b.goBenchmark("host/plugin", "WarmCall")
	if err != nil {
		return err
	}
	const peer = "Extism, in its caller's process"
	theirs := fromPeer(b, "extism", func() (results, error) { return b.goBenchmark(peerDir("extism"), "WarmCall") })
	for _, call := range []struct{ job, benchmark, peer string }{
		{"A plugin's observation", "WarmCall/read", peer},
		{"A plugin's action, in a new instance", "WarmCall/execute", ""},
		{"A plugin's actions, back to back", "WarmCall/execute_back_to_back", peer},
	} {
		f, err := ours.find(call.benchmark, "ns/op")
		if err != nil {
			return err
		}
		b.add(line{job: call.job, ours: f, peer: call.peer, theirs: theirs[[2]string{call.benchmark, "ns/op"}]})
	}
	return nil
}
