package chen_test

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
)

// noxConfig keeps qBittorrent on loopback, and from looking anything up.
const noxConfig = `[LegalNotice]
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

// nox is a real qbittorrent-nox.
type nox struct {
	t      *testing.T
	url    string
	port   int
	client *http.Client
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().(*net.TCPAddr).Port
}

func startNox(t *testing.T) *nox {
	program, err := exec.LookPath("qbittorrent-nox")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("qbittorrent-nox is not installed")
	}
	must(t, err)
	jar, _ := cookiejar.New(nil) // never fails
	profile, web := t.TempDir(), freePort(t)
	n := &nox{t: t, url: fmt.Sprint("http://127.0.0.1:", web), port: freePort(t), client: &http.Client{Jar: jar}}
	salt := []byte("sixteen byte tag")
	key, err := pbkdf2.Key(sha512.New, chentest.Password, salt, 100_000, 64)
	must(t, err)
	config := fmt.Appendf(nil, noxConfig, n.port, web, chentest.Username,
		base64.StdEncoding.EncodeToString(salt), base64.StdEncoding.EncodeToString(key))
	folder := filepath.Join(profile, "qBittorrent", "config")
	must(t, os.MkdirAll(folder, 0o700))
	must(t, os.WriteFile(filepath.Join(folder, "qBittorrent.conf"), config, 0o600))

	process := exec.CommandContext(t.Context(), program, "--profile="+profile)
	must(t, process.Start())
	t.Cleanup(func() { _ = process.Wait() })
	eventually(t, "qBittorrent answers", func() bool {
		response, err := n.client.PostForm(n.url+"/api/v2/auth/login", url.Values{"username": {chentest.Username}, "password": {chentest.Password}})
		return err == nil && response.Body.Close() == nil
	})
	var preferences map[string]any
	n.get("app/preferences", &preferences)
	for _, name := range []string{"dht", "pex", "lsd", "upnp", "web_ui_upnp", "resolve_peer_countries"} {
		same[any](t, name, preferences[name], false)
	}
	same[any](t, "address", preferences["current_interface_address"], "127.0.0.1")
	return n
}

func (n *nox) read(response *http.Response, err error) []byte {
	must(n.t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	must(n.t, err)
	same(n.t, "status", response.StatusCode/100, 2)
	return body
}

func (n *nox) get(name string, into any) {
	must(n.t, json.Unmarshal(n.read(n.client.Get(n.url+"/api/v2/"+name)), into))
}

type noxTransfer struct {
	State, Tags string
	SeedingTime int `json:"seeding_time"`
}

func (n *nox) transfers() (all []noxTransfer) {
	n.get("torrents/info", &all)
	return all
}

// seed starts a tracker and a second qBittorrent that seeds the release, and offers it.
func (w *world) seed(release chentest.Release) {
	t, seeder, dir := w.t, startNox(w.t), w.t.TempDir()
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
	eventually(t, "the seeder is ready for peers", func() bool {
		all := seeder.transfers()
		return len(all) == 1 && all[0].State == "stalledUP" && announced.Load()
	})
	w.offer(release)
}

// through returns the world's settings with n in place of the stand-in.
func (w *world) through(n *nox) string {
	return strings.NewReplacer(fmt.Sprintf("%q", w.QBittorrent.URL), fmt.Sprintf("%q", n.url),
		fmt.Sprintf("downloads = %q", chentest.RemoteDownloads), `category = "tv"`).Replace(w.TOML())
}
