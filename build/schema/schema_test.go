package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/ancientos/ancient/host/cmd/ancient/apptest"
	"github.com/ancientos/ancient/wasm/card"
	"github.com/ancientos/ancient/ws/client"
)

const root = "../.."

func published(t *testing.T, path string) []byte {
	text, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		t.Fatal(err)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}

func validator(t *testing.T) func(document []byte) error {
	var s jsonschema.Schema
	if err := json.Unmarshal(published(t, schemaFile), &s); err != nil {
		t.Fatal(err)
	}
	resolved, err := s.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return func(document []byte) error {
		var value any
		if err := json.Unmarshal(document, &value); err != nil {
			return err
		}
		return resolved.Validate(value)
	}
}

func TestTheGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for path, text := range files {
		if !bytes.Equal(text, published(t, path)) {
			t.Errorf("%s is stale: run `go run ./build/schema`", path)
		}
	}
}

func TestTheSchemaTellsGoodFromBad(t *testing.T) {
	validate := validator(t)
	for document, valid := range map[string]bool{
		`{"kind":"from_a_later_version","version":1,"title":"","text":"","more":1}`: true,
		`{"type":"error","code":"malformed","message":""}`:                          true,
		`{"kind":"queue","version":1,"title":"","text":""}`:                         false,
		`{"type":"event","seq":1,"card":{"kind":"topology"}}`:                       false,
		`{"type":"welcome","seq":1,"principal":"p","role":"root","channel":"main"}`: false,
	} {
		if err := validate([]byte(document)); (err == nil) != valid {
			t.Errorf("%s: %v", document, err)
		}
	}
}

func TestRealRepliesValidate(t *testing.T) {
	validate, ctx := validator(t), t.Context()
	h := apptest.Start(t, "")
	c, err := client.Dial(ctx, client.Options{URL: h.URL, Token: h.Token})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	seen := map[card.Kind]bool{}
	check := func(reply *card.Reply, err error) []card.Card {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		if err := validate(client.JSON(reply)); err != nil {
			t.Errorf("%s: %v", client.JSON(reply), err)
		}
		for _, shown := range reply.Cards {
			seen[shown.Head().Kind] = true
		}
		return reply.Cards
	}
	write := client.Invocation{Capability: "files_write", Params: []byte(`{"path":"a.txt","content":"a"}`)}
	review := card.Find[*card.Review](check(c.Invoke(ctx, write)))
	for _, text := range []string{
		"What is the current operational posture?", "Show operational topology", "Show replay continuity",
		"What workflows are blocked?", "What are my pending approvals?", "Reality-check this project.",
		"Execute the coordination proposal", "yes", "what is the capital of Peru",
	} {
		check(c.Ask(ctx, client.Question{Text: text}))
	}
	check(c.Inbox(ctx, ""))
	check(c.Execute(ctx, review.Action))
	check(c.Decide(ctx, review.ApproveBinding))
	check(c.Execute(ctx, review.Action))
	check(c.Invoke(ctx, client.Invocation{Capability: "no_such_thing"}))
	check(c.Catalog(ctx))
	check(c.Timeline(ctx, ""))
	for _, kind := range []card.Kind{
		card.KindAction, card.KindReview, card.KindQueue, card.KindRefusal,
		card.KindUnavailable, card.KindCatalog, card.KindTimeline, card.KindTopology,
	} {
		if !seen[kind] {
			t.Errorf("no %s card was checked", kind)
		}
	}
}
