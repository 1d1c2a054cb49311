// Package noxtest runs a real qbittorrent-nox, on loopback only.
package noxtest

import (
	"bytes"
	"crypto/pbkdf2"
	"crypto/sha512"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/anacrolix/torrent/bencode"

	"github.com/ancientos/ancient/adapters/chen/chentest"
	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
)

// config keeps qBittorrent on loopback, and from looking anything up.
const config = `[LegalNotice]
Accepted=true

[BitTorrent]
Session\InterfaceAddress=127.0.0.1
Session\Port=%d
Session\DHTEnabled=false
Session\PeXEnabled=false
Session\LSDEnabled=false
Session\BTProtocol=TCP
Session\MultiConnectionsPerIp=true
Session\QueueingSystemEnabled=false
Session\RefreshInterval=200

[Network]
PortForwardingEnabled=false

[Preferences]
Advanced\updateCheck=false
Connection\ResolvePeerCountries=false
Connection\ResolvePeerHostNames=false
WebUI\Address=127.0.0.1
WebUI\Port=%d
WebUI\UseUPnP=false
WebUI\Username=%s
WebUI\Password_PBKDF2="@ByteArray(%s:%s)"
`

// Nox is a running qbittorrent-nox.
type Nox struct {
	t      *testing.T
	url    string
	port   int
	client *http.Client
}

// FreePort returns a port on loopback that nothing listens on.
func FreePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Start runs the program with a fresh profile until the test ends.
func Start(t *testing.T, program string) *Nox {
	jar, _ := cookiejar.New(nil) // never fails
	profile, web := t.TempDir(), FreePort(t)
	n := &Nox{t: t, url: fmt.Sprint("http://127.0.0.1:", web), port: FreePort(t), client: &http.Client{Jar: jar}}
	salt := []byte("sixteen byte tag")
	key, err := pbkdf2.Key(sha512.New, chentest.Password, salt, 100_000, 64)
	must(t, err)
	settings := fmt.Appendf(nil, config, n.port, web, chentest.Username,
		base64.StdEncoding.EncodeToString(salt), base64.StdEncoding.EncodeToString(key))
	folder := filepath.Join(profile, "qBittorrent", "config")
	must(t, os.MkdirAll(folder, 0o700))
	must(t, os.WriteFile(filepath.Join(folder, "qBittorrent.conf"), settings, 0o600))

	process := exec.CommandContext(t.Context(), program, "--profile="+profile)
	must(t, process.Start())
	t.Cleanup(func() { _ = process.Wait() })
	apptest.Eventually(t, "qBittorrent answers", func() bool {
		response, err := n.client.PostForm(n.url+"/api/v2/auth/login", url.Values{"username": {chentest.Username}, "password": {chentest.Password}})
		return err == nil && response.Body.Close() == nil
	})
	var preferences map[string]any
	n.get("app/preferences", &preferences)
	for _, name := range []string{"dht", "pex", "lsd", "upnp", "web_ui_upnp", "resolve_peer_countries"} {
		if preferences[name] != false {
			t.Fatalf("%s is not off", name)
		}
	}
	if address := preferences["current_interface_address"]; address != "127.0.0.1" {
		t.Fatalf("qBittorrent is bound to %q", address)
	}
	return n
}

func (n *Nox) read(response *http.Response, err error) []byte {
	must(n.t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	must(n.t, err)
	if response.StatusCode/100 != 2 {
		n.t.Fatalf("qBittorrent answers %s", response.Status)
	}
	return body
}

func (n *Nox) get(name string, into any) {
	must(n.t, json.Unmarshal(n.read(n.client.Get(n.url+"/api/v2/"+name)), into))
}

// RemoveAtRatioZero sets the share limit of an owner who does not seed.
func (n *Nox) RemoveAtRatioZero() {
	const removeWithFiles = `{"max_ratio_enabled":true,"max_ratio":0,"max_ratio_act":3}`
	n.read(n.client.PostForm(n.url+"/api/v2/app/setPreferences", url.Values{"json": {removeWithFiles}}))
}

// Transfer is a torrent as qBittorrent lists it.
type Transfer struct {
	State, Tags string
	SeedingTime int `json:"seeding_time"`
}

// Transfers lists every torrent.
func (n *Nox) Transfers() (all []Transfer) {
	n.get("torrents/info", &all)
	return all
}

// Seed starts a tracker on loopback and a qBittorrent that seeds the release. It
// returns the release with that tracker.
func Seed(t *testing.T, program string, release chentest.Release) chentest.Release {
	seeder, dir := Start(t, program), t.TempDir()
	peer := binary.BigEndian.AppendUint16([]byte{127, 0, 0, 1}, uint16(seeder.port))
	var announced atomic.Bool
	tracker := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		peers := peer
		if r.FormValue("port") == fmt.Sprint(seeder.port) {
			peers = nil
			announced.Store(true)
		}
		_ = bencode.NewEncoder(reply).Encode(map[string]any{"interval": 60, "peers": string(peers)})
	}))
	t.Cleanup(tracker.Close)
	release.Tracker = tracker.URL + "/announce"
	must(t, release.Write(dir))

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	must(t, form.WriteField("savepath", dir))
	file, err := form.CreateFormFile("torrents", "seed.torrent")
	must(t, err)
	_, err = file.Write(release.Metainfo())
	must(t, err)
	must(t, form.Close())
	seeder.read(seeder.client.Post(seeder.url+"/api/v2/torrents/add", form.FormDataContentType(), &body))
	apptest.Eventually(t, "the seeder is ready for peers", func() bool {
		all := seeder.Transfers()
		return len(all) == 1 && all[0].State == "stalledUP" && announced.Load()
	})
	return release
}

// TOML returns the world's settings with n in place of the stand-in.
func (n *Nox) TOML(w *chentest.World) string {
	return strings.NewReplacer(fmt.Sprintf("%q", w.QBittorrent.URL), fmt.Sprintf("%q", n.url),
		fmt.Sprintf("downloads = %q", chentest.RemoteDownloads), `category = "tv"`).Replace(w.TOML())
}
