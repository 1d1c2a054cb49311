package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
)

// guard keeps other people's web pages away from the server. A page whose own
// name has been pointed at our address passes for same-origin, so Host is
// checked against a list. An IP address cannot be rebound, and is always allowed.
type guard struct {
	// local names are this machine's, on which other servers may serve pages.
	// Configured ones were given to this server by the operator.
	local, configured map[string]bool
	origins           map[string]bool
}

func newGuard(listen string, settings Settings) *guard {
	machine, _ := os.Hostname() // without one, the other names still work
	machine = hostName(machine)
	short, _, _ := strings.Cut(machine, ".")
	g := &guard{
		local:      map[string]bool{"localhost": true, machine: true, short: true, short + ".local": true, hostName(listen): true},
		configured: map[string]bool{},
		origins:    map[string]bool{},
	}
	for _, host := range append([]string{settings.PublicURL}, settings.Hosts...) {
		g.configured[hostName(host)] = true
	}
	for _, origin := range append([]string{settings.PublicURL}, settings.Origins...) {
		g.origins[originOf(origin)] = true
	}
	delete(g.local, "")
	delete(g.configured, "")
	delete(g.origins, "")
	return g
}

func (g *guard) check(r *http.Request) error {
	name := hostName(r.Host)
	if _, err := netip.ParseAddr(name); err != nil && !g.local[name] && !g.configured[name] {
		return fmt.Errorf("this server is not known as %.100q; in ancient.toml, under [server], set public_url or add the name to hosts", name)
	}
	origin := r.Header.Get("Origin")
	// Any page may ask for a public file; the browser withholds the answer.
	onlyReads := (r.Method == http.MethodGet || r.Method == http.MethodHead) && r.Header.Get("Upgrade") == ""
	if origin == "" || onlyReads || g.allows(originOf(origin), r.Host) {
		return nil
	}
	return fmt.Errorf("pages of %.100q may not connect; in ancient.toml, under [server], set public_url or add it to origins", origin)
}

// allows takes either scheme for the server's own address, since a proxy may
// have ended TLS, and may have replaced Host with the address that it dialled.
func (g *guard) allows(origin, host string) bool {
	if origin == "" {
		return false
	}
	if g.origins[origin] || origin == originOf("http://"+host) || origin == originOf("https://"+host) {
		return true
	}
	name := hostName(origin)
	return g.configured[name] && origin == originOf("https://"+name)
}

// hostName reduces a URL, a host and port, or a bare name to the name.
func hostName(address string) string {
	address = strings.TrimSpace(address)
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// originOf gives a URL's scheme, host and port one spelling; "" if it has none.
func originOf(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" {
		return ""
	}
	host := strings.TrimSuffix(strings.ToLower(u.Host), ":"+u.Port())
	return u.Scheme + "://" + host + ":" + cmp.Or(u.Port(), defaultPorts[u.Scheme])
}
