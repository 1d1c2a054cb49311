package repair

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/ancientos/ancient/host/access"
	"github.com/ancientos/ancient/host/action"
	"github.com/ancientos/ancient/host/config"
	"github.com/ancientos/ancient/host/home"
	"github.com/ancientos/ancient/host/kernel"
	"github.com/ancientos/ancient/host/ledger"
	"github.com/ancientos/ancient/host/zeus"
	"github.com/ancientos/ancient/wasm/card"
)

const operatorSubject = "token/" + access.FirstOperator

// authority returns "token NAME" or "grant NAME" for a setting that gives access, else "".
func authority(subject string) string {
	if kind, name, _ := strings.Cut(subject, "/"); kind == "token" || kind == "grant" {
		return kind + " " + name
	}
	return ""
}

// reconcileSettings records each setting that must differ from what the kept records say.
func (r *rebuild) reconcileSettings(b *builder, later map[string]zeus.Record) error {
	subjects := slices.Collect(maps.Keys(later))
	for subject := range b.Threads {
		if !action.ValidID(action.Prefix, subject) {
			subjects = append(subjects, subject)
		}
	}
	if r.operator != "" {
		subjects = append(subjects, operatorSubject)
	}
	slices.Sort(subjects)
	for _, subject := range slices.Compact(subjects) {
		if subject == repairSubject || action.ValidID(action.Prefix, subject) {
			continue
		}
		if err := r.reconcileSetting(b, subject, later); err != nil {
			return err
		}
	}
	return nil
}

func (r *rebuild) reconcileSetting(b *builder, subject string, later map[string]zeus.Record) error {
	var kept zeus.Record
	thread, copied := b.Threads[subject]
	if copied {
		kept, _ = zeus.Read(r.base, thread[1]) // a damaged one has no Value
	}
	was, name := kept.Value(), authority(subject)
	newer, changed := later[subject]
	latest, value := was, was
	if changed {
		latest = newer.Value()
	}
	switch {
	case subject == operatorSubject && r.operator != "":
		value = r.operatorToken(latest)
	case name != "" && (r.revokeAll || r.kind == zeus.KindRestore && !bytes.Equal(was, latest)):
		value = nil
	case r.kind == zeus.KindBreak || newer.Kind == zeus.KindStart || newer.Kind == zeus.KindStop:
		value = latest
	case subject == config.RecordSubject, subject == config.AcceptedSubject: // a restore keeps the current ancient.toml
		value = latest
	}
	damaged := copied && b.Lost.Has(thread[1])
	kind, summary := ledger.Salvaged, "The setting "+subject+" was carried over when "+r.cause
	if name != "" && value == nil {
		summary = "The " + name + " was revoked when " + r.cause
		if latest != nil || was != nil || damaged {
			r.Revoked = append(r.Revoked, name)
		}
	} else if name != "" {
		r.Live = append(r.Live, name)
	}
	// A revocation is recorded even of what the kept records never gave, for a later restore to find.
	if bytes.Equal(value, was) && !damaged && (copied || name == "") {
		return nil
	}
	if subject == kernel.PolicySubject {
		kind = zeus.KindPolicy
	}
	return b.Put(subject, kind, summary, value)
}

// operatorToken returns a token with the secret in operator.token: stored, if that has it.
func (r *rebuild) operatorToken(stored []byte) []byte {
	token := access.Token{Digest: action.Hash([]byte(r.operator))}
	var was access.Token
	if json.Unmarshal(stored, &was) == nil && was.Digest == token.Digest {
		return stored
	}
	token.Name, token.Principal, token.Owner = access.FirstOperator, access.FirstOperator, access.FirstOperator
	token.ID, token.Role, token.Created = action.NewID(access.FirstOperator+"#"), card.Operator, r.now.UTC()
	value, _ := json.Marshal(token) // which has only plain fields
	return value
}

// operatorSecret returns what operator.token holds, if Ancient could have made it.
// Revoking that token rewrites the file, so it is live whatever the store has lost.
func operatorSecret(h home.Home) string {
	data, _ := os.ReadFile(h.OperatorToken()) // without it the next start makes one
	if secret := strings.TrimSpace(string(data)); len(secret) == len(access.NewSecret()) {
		return secret
	}
	return ""
}
