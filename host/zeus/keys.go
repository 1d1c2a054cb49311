package zeus

import (
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/mod/sumdb/note"

	"github.com/ancientos/ancient/host/home"
)

// Keys sign and verify a home's checkpoints.
type Keys struct {
	note.Verifier
	signer note.Signer
	secret string
	public string
}

// LoadKeys reads the home's keys, or makes them for a home that has no checkpoint.
// It verifies with the home's public key, so a pair that does not match shows as a break.
func LoadKeys(h home.Home) (*Keys, error) {
	keys, err := secretKeys(h)
	if _, statErr := os.Stat(h.Checkpoint()); errors.Is(err, fs.ErrNotExist) && statErr != nil {
		if keys, err = newKeys(); err == nil {
			err = keys.Save(h)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read the evidence key: %w", err)
	}
	keys.Verifier, err = ReadVerifier(h.PublicKey())
	return keys, err
}

// ReadVerifier reads a public key from a file.
func ReadVerifier(path string) (note.Verifier, error) {
	public, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the evidence's public key: %w", err)
	}
	verifier, err := note.NewVerifier(strings.TrimSpace(string(public)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return verifier, nil
}

// Derive returns a key for another purpose, which lasts as long as the home.
func (k *Keys) Derive(purpose string) []byte { return digest([]byte(purpose+"\n"), []byte(k.secret)) }

// SignText returns text, which ends in a newline, as a signed note. Its first
// line must tell it from a checkpoint.
func (k *Keys) SignText(text string) ([]byte, error) {
	return note.Sign(&note.Note{Text: text}, k.signer)
}

// SoundKeys reads a home's keys, and checks that they are a pair. It makes none.
func SoundKeys(h home.Home) (*Keys, error) {
	keys, err := secretKeys(h)
	if err != nil {
		return nil, err
	}
	public, err := ReadVerifier(h.PublicKey())
	if err == nil && public.KeyHash() != keys.KeyHash() {
		err = errors.New(h.PublicKey() + " does not belong to " + h.SigningKey())
	}
	return keys, err
}

// RecoverKeys returns the keys derived from a home's secret key or, if that is
// lost, new ones. It writes nothing.
func RecoverKeys(h home.Home) (keys *Keys, renewed bool, err error) {
	if keys, err = secretKeys(h); err == nil || errors.Is(err, os.ErrPermission) {
		return keys, false, err
	}
	keys, err = newKeys()
	return keys, true, err
}

func newKeys() (*Keys, error) {
	secret, _, err := note.GenerateKey(rand.Reader, origin)
	if err != nil {
		return nil, err
	}
	return keysOf(secret)
}

// Save writes the keys into a home. The secret goes last, so its presence means that both were written.
func (k *Keys) Save(h home.Home) error {
	if err := home.WriteFile(h.PublicKey(), []byte(k.public+"\n")); err != nil {
		return err
	}
	return home.WriteFile(h.SigningKey(), []byte(k.secret+"\n"))
}

func secretKeys(h home.Home) (*Keys, error) {
	secret, err := os.ReadFile(h.SigningKey())
	if err != nil {
		return nil, err
	}
	keys, err := keysOf(strings.TrimSpace(string(secret)))
	if err != nil {
		return nil, errors.New(h.SigningKey() + " does not hold a key")
	}
	return keys, nil
}

func keysOf(secret string) (keys *Keys, err error) {
	keys = &Keys{secret: secret}
	if keys.signer, err = note.NewSigner(secret); err != nil {
		return nil, err
	}
	// NewSigner has checked the form: PRIVATE+KEY+name+hash+base64(algorithm, seed).
	raw, _ := base64.StdEncoding.DecodeString(strings.SplitN(secret, "+", 5)[4])
	public := ed25519.NewKeyFromSeed(raw[1:]).Public().(ed25519.PublicKey)
	if keys.public, err = note.NewEd25519VerifierKey(keys.signer.Name(), public); err == nil {
		keys.Verifier, err = note.NewVerifier(keys.public)
	}
	return keys, err
}
