package home_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/ancientos/ancient/host/home"
)

func TestExposes(t *testing.T) {
	base := t.TempDir()
	h := home.Home{Dir: filepath.Join(base, "config", "ancient")}
	at := func(name string) string { return filepath.Join(base, name) }
	err := errors.Join(h.Prepare(), os.Mkdir(at("notes"), 0o700), os.Mkdir(at("dotfiles"), 0o700),
		os.WriteFile(at("dotfiles/ancient.toml"), nil, 0o600), os.Symlink(at("dotfiles/ancient.toml"), h.Config()),
		os.Symlink(at("config"), at("link")), os.Symlink(h.Plugins(), filepath.Join(h.Workspace(), "out")))
	if err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]bool{
		base: true, h.Dir: true, h.Plugins(): true, at("link"): true, at("link/ancient/new"): true, at("dotfiles"): true,
		filepath.Join(h.Workspace(), "out"): true,
		h.Workspace():                       false, filepath.Join(h.Workspace(), "new"): false, at("notes"): false, at("config/ancient2"): false,
	} {
		if h.Exposes(dir) != want {
			t.Errorf("Exposes(%s) = %v", dir, !want)
		}
	}
}

func TestAContactLeftByACrashIsIgnored(t *testing.T) {
	h := home.Home{Dir: t.TempDir()}
	unlock, err := h.Lock()
	if err = errors.Join(err, h.Announce(home.Contact{URL: "http://127.0.0.1:1"})); err != nil {
		t.Fatal(err)
	}
	if contact, err := h.Server(); err != nil || contact.URL == "" {
		t.Fatal(contact, err)
	}
	if err := unlock(); err != nil {
		t.Fatal(err)
	}
	if _, err := h.Server(); !errors.Is(err, home.ErrNotRunning) {
		t.Fatal(err)
	}
}
