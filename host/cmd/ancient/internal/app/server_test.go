package app_test

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/host/home"
)

func TestTheFirstServeCreatesTheHome(t *testing.T) {
	dir := apptest.NewHome(t, "")
	if err := errors.Join(os.Remove(dir.Config()), os.Remove(dir.Plugins()), os.Remove(dir.Workspace())); err != nil {
		t.Fatal(err)
	}
	p := apptest.NewProcess(t, dir)
	p.Start()
	for _, name := range []string{"ancient.toml", "ancient.db", "operator.token", "plugins", "workspace"} {
		if info, err := os.Stat(filepath.Join(dir.Dir, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is missing or open to others: %v", name, err)
		}
	}
	if log := p.Log(); strings.Contains(log, "#pair=") || strings.Contains(log, p.Token) {
		t.Errorf("a credential reached the log:\n%s", log)
	}
}

func TestTokensAreManagedWithOrWithoutAServer(t *testing.T) {
	p := apptest.NewProcess(t, apptest.NewHome(t, ""))
	run := func(wantCode int, args ...string) string {
		t.Helper()
		out, problems, code := p.Run(args...)
		if (code == 0) != (wantCode == 0) {
			t.Fatalf("%v ended with %d: %s%s", args, code, out, problems)
		}
		return out + problems
	}
	early := strings.TrimSuffix(run(0, "token", "new", "Early", "--role", "agent"), "\n")
	p.Start()
	run(0, "token", "new", "phone", "--for", "operator")
	run(1, "token", "new", "phone", "--role", "agent")
	run(1, "token", "new", "roleless")
	run(1, "token", "new", "spy", "--for", "early", "--role", "operator")
	if list := run(0, "token", "list"); !strings.Contains(list, "early") || !strings.Contains(list, "phone") || strings.Contains(list, early) {
		t.Fatal(list)
	}
	p.Env = []string{"ANCIENT_TOKEN=" + early}
	run(0, "ask", "status")
	run(0, "token", "revoke", "early")
	run(1, "ask", "status")

	p.Env = []string{"ANCIENT_TOKEN=" + p.Token}
	run(0, "token", "revoke", "operator")
	run(1, "ask", "status")
	p.Env = nil
	run(0, "ask", "status")
}

func TestNoTokenAdministers(t *testing.T) {
	h := apptest.Start(t, "")
	request, _ := http.NewRequest(http.MethodPost, h.URL+"/control/token.new", strings.NewReader(`{"name":"x","role":"operator"}`))
	request.Header.Set("Authorization", "Bearer "+h.Token)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	if _ = reply.Body.Close(); reply.StatusCode != http.StatusForbidden || len(h.Admin.Tokens()) != 1 {
		t.Fatal(reply.Status)
	}
}

func TestCommandsReachAServerWithTLS(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // only for its certificate
	donor.Close()
	certificate := donor.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	dir := apptest.NewHome(t, "[server]\ntls_cert = \"cert.pem\"\ntls_key = \"key.pem\"")
	err = errors.Join(err,
		home.WriteFile(filepath.Join(dir.Dir, "cert.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})),
		home.WriteFile(filepath.Join(dir.Dir, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	if err != nil {
		t.Fatal(err)
	}
	p := apptest.NewProcess(t, dir)
	p.Start()
	for _, args := range [][]string{{"ask", "status"}, {"pair"}} {
		if out, problems, code := p.Run(args...); code != 0 || !strings.HasPrefix(p.URL, "https://") {
			t.Fatalf("%v at %s: %s%s", args, p.URL, out, problems)
		}
	}
}
