package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/ancientos/ancient/host/home"
)

// ancient is the real program, serving a home of its own.
type ancient struct {
	binary string
	home   home.Home
	// stop ends the server and waits for it.
	stop func()
}

func start(ctx context.Context, dir, binary, config string) (a *ancient, err error) {
	if binary == "" {
		if binary, err = build(ctx, dir); err != nil {
			return nil, err
		}
	}
	a = &ancient{binary: binary, home: home.Home{Dir: filepath.Join(dir, "home")}}
	if err := errors.Join(a.home.Prepare(), home.WriteFile(a.home.Config(), []byte(config))); err != nil {
		return nil, err
	}
	serving, cancel := context.WithCancel(ctx)
	server, exited := a.command(serving, "serve", "--listen", "127.0.0.1:0"), make(chan struct{})
	server.Stdout = nil // its welcome is for a home that lasts
	go func() {
		defer close(exited)
		err := server.Run()
		if serving.Err() == nil && err != nil {
			fmt.Fprintln(os.Stderr, "ancient serve:", err)
		}
	}()
	a.stop = func() {
		cancel()
		<-exited
	}
	for {
		select {
		case <-exited:
			cancel()
			return nil, errors.New("the server did not start")
		case <-time.After(100 * time.Millisecond):
		}
		if _, err := a.home.Server(); err == nil {
			return a, nil
		}
	}
}

func build(ctx context.Context, dir string) (binary string, err error) {
	fmt.Println("Building Ancient…")
	if binary = filepath.Join(dir, "ancient"); runtime.GOOS == "windows" {
		binary += ".exe"
	}
	compiler := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/ancientos/ancient/host/cmd/ancient")
	compiler.Stderr = os.Stderr
	return binary, compiler.Run()
}

var signInLink = regexp.MustCompile(`http://\S+#pair=\S+`)

// signIn returns a link that opens the console, once.
func (a *ancient) signIn(ctx context.Context) (string, error) {
	pair := a.command(ctx, "pair")
	pair.Stdout = nil
	output, err := pair.Output()
	return signInLink.FindString(string(output)), err
}

// acquire asks for the episode, shows its review, and follows the job to its end.
func (a *ancient) acquire(ctx context.Context, consoleLink string) error {
	request := a.command(ctx, "do", "chen_acquire", "show=Pioneer One", "season=1", "episode=2", "--objective", "get Pioneer One s01e02")
	request.Stderr = nil
	commentary, err := request.StderrPipe()
	if err := cmp.Or(err, request.Start()); err != nil {
		return err
	}
	for lines := bufio.NewScanner(commentary); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "Waiting: decide") {
			fmt.Printf("Paste the Approve line here (try \"yes\" first: it approves nothing), or decide in the console's inbox:\n  %s\n\n", consoleLink)
		} else {
			fmt.Println(lines.Text())
		}
	}
	_ = request.Wait() // it has printed how the action ended
	return nil
}

// command ignores any home or token of the user's own.
func (a *ancient) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, a.binary, args...)
	cmd.Env = append(os.Environ(), "ANCIENT_HOME="+a.home.Dir, "ANCIENT_TOKEN=")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}
