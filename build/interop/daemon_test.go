//go:build interop

package interop

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/ancientos/ancient/adapters/chen/chentest/noxtest"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

// offline is an environment with an empty home, and a proxy that refuses
// whatever a program tries to reach beyond loopback.
type offline struct {
	t     *testing.T
	env   []string
	proxy string
}

func newOffline(t *testing.T) *offline {
	proxy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(proxy.Close)
	return &offline{t: t, proxy: proxy.Listener.Addr().String(), env: []string{
		"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"),
		"http_proxy=" + proxy.URL, "https_proxy=" + proxy.URL, "no_proxy=127.0.0.1,localhost",
	}}
}

func (o *offline) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = o.env
	return command
}

// start runs a program until the test ends, and shows its output if that fails.
func (o *offline) start(command *exec.Cmd) {
	log, err := os.Create(filepath.Join(o.t.TempDir(), "log"))
	if err == nil {
		command.Stdout, command.Stderr = log, log
		err = command.Start()
	}
	if err != nil {
		o.t.Fatal(err)
	}
	o.t.Cleanup(func() {
		stop(command)
		_ = log.Close()
		if output, _ := os.ReadFile(log.Name()); o.t.Failed() {
			o.t.Logf("%s ended with:\n%s", command, output[max(0, len(output)-3000):])
		}
	})
}

// stop interrupts a program, which lets it end the processes that it started.
func stop(command *exec.Cmd) {
	_ = command.Process.Signal(os.Interrupt)
	defer time.AfterFunc(10*time.Second, func() { _ = command.Process.Kill() }).Stop()
	_ = command.Wait()
}

// serve starts a server, and waits until it answers at url.
func (o *offline) serve(url, program string, args ...string) {
	o.start(o.command(program, args...))
	apptest.Eventually(o.t, program+" to answer", func() bool {
		time.Sleep(100 * time.Millisecond)
		response, err := http.Get(url)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

func freeAddress(t *testing.T) (port, url string) {
	port = fmt.Sprint(noxtest.FreePort(t))
	return port, "http://127.0.0.1:" + port
}
