package apptest

import (
	"testing"

	"github.com/ancientos/ancient/host/kernel"
)

// Cache is the folder of compiled code that tests share, for one that opens a kernel itself.
func Cache(t testing.TB) string { return sharedDir(t, "cache") }

// Connect opens a session on any kernel.
func Connect(t testing.TB, k *kernel.Kernel, token, channel string) *User {
	t.Helper()
	session, err := k.Connect(token, channel, "test")
	must(t, err)
	t.Cleanup(session.Close)
	return &User{Session: session, t: t}
}
