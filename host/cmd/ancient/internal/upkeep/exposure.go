package upkeep

import (
	"net"
	"os"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

func (d *doctor) checkExposure() {
	if d.setup != nil || d.server != nil {
		d.checkAddress()
	}
	if os.Geteuid() == 0 {
		d.found(warning, "exposure", "you are root; a server run as root gives its actions the whole machine",
			"Run Ancient as a user of its own, as its systemd unit does.")
	}
	var ungated []string
	for _, c := range d.capabilities {
		if c.Mode == card.AutoExecute && !c.ReadOnly {
			ungated = append(ungated, c.Name)
		}
	}
	if len(ungated) > 0 {
		d.found(warning, "exposure", "any agent can run these without approval: "+strings.Join(ungated, ", "),
			`Set authority_mode = "require_lich", or read_only = true for one that only reads; or limit agents' tokens with --capability.`)
	}
}

func (d *doctor) checkAddress() {
	var listen, public string
	var tls bool
	if d.setup != nil {
		listen, public, tls = d.setup.Server.Listen, d.setup.Server.PublicURL, d.setup.Server.TLSCert != ""
	}
	if d.server != nil {
		listen, tls = d.server.About.Listen, d.server.About.TLS
	}
	const encrypt = "Set tls_cert and tls_key under [server], or listen on 127.0.0.1 behind a proxy that has TLS."
	host, _, err := net.SplitHostPort(listen)
	local := host == "localhost" || net.ParseIP(host).IsLoopback()
	switch {
	case err != nil:
		d.found(fault, "exposure", "[server] listen: "+err.Error(), `Write it as "127.0.0.1:7427".`)
	case local && strings.HasPrefix(public, "http:"):
		d.found(warning, "exposure", "tokens cross the network unencrypted to "+public, "Give the proxy TLS, and make public_url an https address.")
	case local:
		d.ok("exposure", "%s can be reached only from this machine", listen)
	case tls:
		d.ok("exposure", "%s can be reached from the network, over TLS and with a token", listen)
	case strings.HasPrefix(public, "https:"):
		d.found(warning, "exposure", listen+" has no TLS, so only the proxy for "+public+" should be able to reach it", encrypt)
	default:
		d.found(fault, "exposure", listen+" can be reached from the network without TLS, so tokens can be overheard", encrypt)
	}
}
