package main

import (
	"fmt"
	"regexp"
	"strconv"
)

// benchmarked are the packages whose features are timed by Go benchmarks.
var benchmarked = []struct{ feature, pattern string }{
	{"A plugin call", "./host/plugin"},
	{"The MCP gateway", "./ws/mcpserver"},
}

var benchmarkLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+([\d.]+) ns/op`)

func (b *bench) packages() error {
	for _, p := range benchmarked {
		output, err := b.output(nil, "go", "test", "-run", "^$", "-bench", ".", "-benchtime", (b.period / 2).String(), p.pattern)
		if err != nil {
			return err
		}
		results := benchmarkLine.FindAllStringSubmatch(string(output), -1)
		if len(results) == 0 {
			return fmt.Errorf("%s has no benchmark", p.pattern)
		}
		for _, result := range results {
			nanoseconds, err := strconv.ParseFloat(result[2], 64)
			if err != nil {
				return err
			}
			b.add(line{job: p.feature + ": " + result[1], ours: figure{nanoseconds / 1e6, " ms"}})
		}
	}
	return nil
}
