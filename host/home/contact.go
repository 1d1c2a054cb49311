package home

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
)

// ErrNotRunning means that no server has this home.
var ErrNotRunning = errors.New("no Ancient is running")

// Contact is how commands reach the running server.
type Contact struct {
	URL string `json:"url"`
	// Certificate is the server's own, in PEM, when it serves TLS.
	Certificate string `json:"certificate,omitempty"`
	// Control is this run's secret for administration. Only the home holds it.
	Control string `json:"control"`
}

func (h Home) contactFile() string { return filepath.Join(h.Dir, "server.json") }

// Announce tells commands where the server is.
func (h Home) Announce(contact Contact) error {
	data, err := json.Marshal(contact)
	if err != nil {
		return err
	}
	return WriteFile(h.contactFile(), data)
}

// Withdraw removes what Announce wrote, if anything.
func (h Home) Withdraw() error {
	if err := os.Remove(h.contactFile()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Server returns the running server's contact. One left by a crash is ignored,
// so that no token goes to whatever has taken its port since.
func (h Home) Server() (contact Contact, err error) {
	data, err := os.ReadFile(h.contactFile())
	if errors.Is(err, fs.ErrNotExist) || err == nil && !h.locked() {
		return contact, fmt.Errorf("%w on %s: start it with `ancient serve`", ErrNotRunning, h.Dir)
	} else if err != nil {
		return contact, err
	}
	return contact, json.Unmarshal(data, &contact)
}

func (h Home) locked() bool {
	lock := h.lockFile()
	free, _ := lock.TryRLock() // a lock that cannot be tried is taken for held
	_ = lock.Close()
	return !free
}

// Client returns an HTTP client for the server, which uses no proxy. With TLS
// it accepts exactly the server's certificate, whatever names that bears.
func (c Contact) Client() *http.Client {
	transport := &http.Transport{}
	if block, _ := pem.Decode([]byte(c.Certificate)); block != nil {
		transport.TLSClientConfig = &tls.Config{
			InsecureSkipVerify: true, // the comparison below is stricter
			VerifyConnection: func(state tls.ConnectionState) error {
				if !bytes.Equal(state.PeerCertificates[0].Raw, block.Bytes) {
					return errors.New("the server's certificate is not the one that it announced")
				}
				return nil
			},
		}
	}
	return &http.Client{Transport: transport}
}
