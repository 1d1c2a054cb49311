//go:build interop

package interop

import (
	"bufio"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

func openFirefox(t *testing.T) *browser {
	firefox, err := exec.LookPath("firefox-esr")
	if err != nil {
		t.Fatal("run `sh build/interop/install.sh` first: ", err)
	}
	o := newOffline(t)
	o.env = append(o.env, "MOZ_CRASHREPORTER_DISABLE=1", "MOZ_DISABLE_NONLOCAL_CONNECTIONS=1")
	port, driver := freeAddress(t)
	remotePort, _ := freeAddress(t)
	o.serve(driver+"/status", installed(t, "geckodriver"), "--host", "127.0.0.1", "--port", port, "--websocket-port", remotePort)
	return openBrowser(t, driver, fmt.Sprintf(`{
		"proxy": {"proxyType": "manual", "httpProxy": %[1]q, "sslProxy": %[1]q},
		"moz:firefoxOptions": {"binary": %q, "args": ["-headless"], "prefs": {
			"network.proxy.failover_direct": false, "network.proxy.allow_bypass": false,
			"network.dns.disabled": true, "network.trr.mode": 5, "network.captive-portal-service.enabled": false,
			"network.connectivity-service.enabled": false, "dom.push.connection.enabled": false,
			"app.update.enabled": false, "app.normandy.enabled": false, "datareporting.policy.dataSubmissionEnabled": false}}}`,
		o.proxy, firefox))
}

func openWebKit(t *testing.T) *browser {
	o := newOffline(t)
	screen := o.command("Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24")
	output, err := screen.StdoutPipe()
	if err == nil {
		err = screen.Start()
	}
	if err != nil {
		t.Fatal("run `sh build/interop/install.sh` first: ", err)
	}
	t.Cleanup(func() { stop(screen) })
	display, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal("Xvfb named no display: ", err)
	}
	o.env = append(o.env, "DISPLAY=:"+strings.TrimSpace(display), "NO_AT_BRIDGE=1", "WEBKIT_DISABLE_COMPOSITING_MODE=1")
	port, driver := freeAddress(t)
	o.serve(driver+"/status", "WebKitWebDriver", "--host=127.0.0.1", "--port="+port)
	return openBrowser(t, driver, "{}")
}

func TestBrowsersPairApproveAndRun(t *testing.T) {
	for name, open := range map[string]func(*testing.T) *browser{"Firefox": openFirefox, "WebKit": openWebKit} {
		t.Run(name, func(t *testing.T) {
			target := apptest.NewTarget(t)
			host := apptest.Start(t, target.Lamp("require_lich"))
			b := open(t)
			b.visit(host.URL)
			b.enter("Pairing code or token", host.PairingCode())
			b.enter("Message", "switch the desk lamp")
			b.press("Approve")
			b.await("Approved, not yet run")
			if effects := target.Effects(); effects != nil {
				t.Fatalf("an approval alone made %v", effects)
			}
			b.press("Run")
			b.eventually("the first effect", func() bool { return len(target.Effects()) == 1 })

			b.visit("about:blank")
			b.visit(host.URL) // the pairing outlasts the page
			b.enter("Message", "switch the porch lamp")
			b.await("porch")
			b.press("Approve and run")
			b.eventually("the second effect", func() bool { return slices.Equal(target.Effects(), []string{"/lamps/desk", "/lamps/porch"}) })
		})
	}
}
