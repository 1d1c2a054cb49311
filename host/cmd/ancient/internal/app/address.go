package app

import (
	"crypto/tls"
	"fmt"
	"net"
	"path/filepath"
	"strings"

	"github.com/ancientos/ancient/wasm/oracle"
)

// localURL is how a program on this machine reaches the listener.
func localURL(about oracle.Host) string {
	host, port, _ := net.SplitHostPort(about.Listen) // it is a listener's own address
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return urlFor(about, host, port)
}

// publicURL is how another device does, as far as that can be told.
func publicURL(setup *Setup, about oracle.Host) string {
	if setup.Server.PublicURL != "" {
		return strings.TrimSuffix(setup.Server.PublicURL, "/")
	}
	if host, port, _ := net.SplitHostPort(about.Listen); net.ParseIP(host).IsUnspecified() {
		addresses, _ := net.InterfaceAddrs() // without them there is still the local address
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsPrivate() {
				return urlFor(about, network.IP.String(), port)
			}
		}
	}
	return localURL(about)
}

func urlFor(about oracle.Host, host, port string) string {
	if about.TLS {
		return "https://" + net.JoinHostPort(host, port)
	}
	return "http://" + net.JoinHostPort(host, port)
}

// Certificate loads the configured TLS certificate, or returns nil if there is none.
func (s *Setup) Certificate() (*tls.Certificate, error) {
	if s.Server.TLSCert == "" {
		return nil, nil
	}
	inHome := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(s.home.Dir, path)
	}
	certificate, err := tls.LoadX509KeyPair(inHome(s.Server.TLSCert), inHome(s.Server.TLSKey))
	if err != nil {
		return nil, fmt.Errorf("[server] tls_cert and tls_key: %w", err)
	}
	return &certificate, nil
}
