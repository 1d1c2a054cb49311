package counsel_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/ancientos/ancient/host/counsel"
	"github.com/ancientos/ancient/wasm/card"
)

func TestAModelFillsInOnlyListedValuesAndTheQuestionsOwnWords(t *testing.T) {
	for reply, valid := range map[string]bool{
		"```json\n" + `{"domain":"history","want":"who","capabilities":["files_delete"],"target":"a.txt"}` + "\n```": true,
		`{}`:                   false,
		`Yes, it was deleted.`: false,
		`{"domain":"history","target":"it was saved"}`:        false,
		`{"domain":"history","requester":"mallory"}`:          false,
		`{"domain":"history","capabilities":["format_disk"]}`: false,
		`{"domain":"history","standing":"all is well"}`:       false,
	} {
		query, err := counsel.FillQuery(t.Context(), &script{chunks: []string{reply}}, "wer hat A.txt gelöscht?", registry)
		if valid && (err != nil || query.Target != "a.txt") || !valid && !errors.Is(err, counsel.ErrNoQuery) {
			t.Errorf("%s gave %+v, %v", reply, query, err)
		}
	}
}

func TestTheFactsComeFromTheRowsAndNotFromTheModel(t *testing.T) {
	l := newLane(t, "", says(`Yes, all were saved! {"domain":"history","want":"whether","capabilities":["files_write"]}`))
	reply, streamed := l.ask("Wurden die Dateien gespeichert?")
	if !strings.HasPrefix(reply.Narration, "No request") || streamed != "" || strings.Contains(string(reply.AppendWire(nil)), "all were saved") ||
		!strings.Contains(cardOf(reply, card.KindAnswer).Text, "tiny read the question") {
		t.Errorf("the reply is %q", reply.AppendWire(nil))
	}
}
