// Mutate removes each of Lich's and Meepo's checks in turn, and shows that a test
// then fails. It builds through an overlay, so the work tree is never changed.
// Run it from the root of the repository: go run ./build/mutate [-only TEXT]
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// variable tells a test binary which check to leave out.
const variable = "ANCIENT_MUTANT"

var (
	only    = flag.String("only", "", "try only the mutants whose description has this text")
	timeout = flag.String("timeout", "1m", "how long the tests may take before they count as hung")

	failure = regexp.MustCompile(`--- FAIL: \S+|panic: .*`)
)

func main() {
	flag.Parse()
	var err error
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		err = errors.Join(err, mutate(name))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func mutate(name string) error {
	dir, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	files, mutants, err := rewrite(dir, packages[name])
	mutants = slices.DeleteFunc(mutants, func(m mutant) bool { return !strings.Contains(m.description, *only) })
	if err != nil || len(mutants) == 0 {
		return err
	}
	scratch, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // it is temporary
	tests := suite{dir: dir, scratch: scratch, binary: filepath.Join(scratch, "tests.exe")}
	if err := tests.build(files); err != nil {
		return err
	}
	if output, err := tests.run("none"); err != nil {
		return fmt.Errorf("the tests of %s fail with every check in place: %w\n%s", name, err, output)
	}

	var survivors atomic.Int64
	var group errgroup.Group
	group.SetLimit(4) // the tests mostly wait
	for _, m := range mutants {
		group.Go(func() error {
			output, err := tests.run(m.id)
			if err == nil {
				survivors.Add(1)
				fmt.Printf("SURVIVED %s\n", m.description)
			} else if cause := failure.Find(output); cause != nil {
				fmt.Printf("caught   %s\n           %s\n", m.description, cause)
			} else {
				return fmt.Errorf("%s: the tests did not run: %w\n%s", m.description, err, output)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	} else if survivors.Load() > 0 {
		return fmt.Errorf("%s: no test notices the loss of %d of %d checks", name, survivors.Load(), len(mutants))
	}
	fmt.Printf("%s: a test fails without any one of its %d checks\n", name, len(mutants))
	return nil
}

// suite is a package's tests, built with a switch at every check.
type suite struct{ dir, scratch, binary string }

func (s suite) build(files map[string]string) error {
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, text := range files {
		overlay.Replace[path] = filepath.Join(s.scratch, filepath.Base(path))
		if err := os.WriteFile(overlay.Replace[path], []byte(text), 0o600); err != nil {
			return err
		}
	}
	path := filepath.Join(s.scratch, "overlay.json")
	encoded, err := json.Marshal(overlay)
	if err == nil {
		err = os.WriteFile(path, encoded, 0o600)
	}
	if err != nil {
		return err
	}
	if output, err := exec.Command("go", "test", "-c", "-vet=off", "-overlay", path, "-o", s.binary, s.dir).CombinedOutput(); err != nil {
		return fmt.Errorf("build the tests of %s: %w\n%s", s.dir, err, output)
	}
	return nil
}

func (s suite) run(mutant string) ([]byte, error) {
	tests := exec.Command(s.binary, "-test.failfast", "-test.parallel=16", "-test.timeout="+*timeout)
	// A test that panics leaves its temporary folders behind.
	tests.Dir, tests.Env = s.dir, append(os.Environ(), variable+"="+mutant, "TMPDIR="+s.scratch)
	return tests.CombinedOutput()
}
