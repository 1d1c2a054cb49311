package mcpserver_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ancientos/ancient/wasm/card"
)

// share is a host with the official filesystem server on one folder.
type share struct {
	*rig
	dir    string
	client *agent
}

func newShare(t *testing.T) *share {
	s := &share{}
	s.dir, _ = filepath.EvalSymlinks(t.TempDir())
	s.rig = newRig(t, fmt.Sprintf("[mcp.share]\ncommand = [%q, %q, %q]\n", node(t), nodeProgram(t, "server-filesystem"), s.dir))
	s.client = s.connect("?wait=0s")
	s.write("list.txt", "milk\nbread\n")
	return s
}

func (s *share) write(name, text string) {
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o640); err != nil {
		s.t.Fatal(err)
	}
}

func (s *share) want(name, text string) {
	s.t.Helper()
	if got, err := os.ReadFile(filepath.Join(s.dir, name)); string(got) != text || (err != nil) != (text == "") {
		s.t.Fatalf("%s holds %q, %v; want %q", name, got, err, text)
	}
}

func (s *share) request(tool, arguments string) *card.Review {
	s.t.Helper()
	if got := s.client.call("share_"+tool, strings.ReplaceAll(arguments, "DIR", s.dir)); !got.pending() {
		s.t.Fatalf("%+v", got)
	}
	return s.review()
}

func (s *share) run(review *card.Review) {
	s.t.Helper()
	operator := s.Operator()
	if done := operator.Settled(operator.ApproveAndRun(review).Action.ID); done.Action.State != card.Completed {
		s.t.Fatal(done.Text())
	}
}

func (s *share) undo(action string) {
	s.t.Helper()
	if _, err := s.operator().Undo(s.t.Context(), action); err != nil {
		s.t.Fatal(err)
	}
	s.run(s.review())
}

func TestFilesystemServersChangesAreShownAndUndone(t *testing.T) {
	s := newShare(t)
	s.write("cafe\u0301.txt", "coffee\n")
	for _, c := range []struct{ tool, arguments, shown, file, after string }{
		{"write_file", `{"path":"DIR/list.txt","content":"milk\neggs\n"}`, "+eggs", "list.txt", "milk\neggs\n"},
		{"write_file", `{"path":"new.txt","content":"hello\n"}`, "+hello", "new.txt", "hello\n"},
		{"edit_file", `{"path":"DIR/list.txt","edits":[{"oldText":"bread","newText":"rye for $&5"}]}`, "-bread", "list.txt", "milk\nrye for $&5\n"},
		{"edit_file", `{"path":"list.txt","edits":[{"oldText":"bread","newText":"gin","newtext":"tea"}],"dryrun":true}`, "+gin", "list.txt", "milk\ngin\n"},
		{"edit_file", `{"path":"list.txt","edits":[{"oldText":"bread","newText":"DIR/x"}]}`, "-bread", "list.txt", "milk\n" + s.dir + "/x\n"},
		{"write_file", `{"path":"caf\u00e9.txt","content":"tea\n"}`, "-coffee", "cafe\u0301.txt", "tea\n"},
		{"move_file", `{"source":"DIR/list.txt","destination":"DIR/new.txt"}`, "11 bytes", "new.txt", "milk\nbread\n"},
	} {
		review := s.request(c.tool, c.arguments)
		if t.Log(review.Text); !strings.Contains(review.Text, c.shown) {
			t.Errorf("%s: the review lacks %q", c.tool, c.shown)
		}
		s.run(review)
		s.want(c.file, c.after)
		s.undo(review.Action)
		s.want("list.txt", "milk\nbread\n")
		s.want("new.txt", "")
		s.want("cafe\u0301.txt", "coffee\n")
	}
}

func TestLineAddedAfterTheApprovalIsNotLost(t *testing.T) {
	s := newShare(t)
	review := s.request("write_file", `{"path":"DIR/list.txt","content":"eggs\n"}`)
	s.say(review.ApproveCommand)
	s.write("list.txt", "milk\nbread\nsaffron\n")
	told := s.connect("?wait=1s").check(review.Action)
	if fresh := s.review(); !told.pending() || !strings.Contains(fresh.Text, "-saffron") {
		t.Errorf("%+v\n%s", told, fresh.Text)
	}
	s.want("list.txt", "milk\nbread\nsaffron\n")

	// Reading is gated on this server, so the agent learns nothing of the file.
	status := s.Connect(s.agent, "").Status(review.Action)
	seen := fmt.Sprintf("%s %+v %+v", told.text, status.Review, status.Action)
	for _, private := range []string{"saffron", "bread", "SHA-256", "19 bytes"} {
		if strings.Contains(seen, private) {
			t.Errorf("the agent sees %q in %s", private, seen)
		}
	}
}

func TestReviewSaysWhenNothingIsPinned(t *testing.T) {
	s := newShare(t)
	outside := filepath.Join(t.TempDir(), "private.txt")
	if err := os.WriteFile(outside, []byte("not for the server\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(outside, filepath.Join(s.dir, "link")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{outside, "DIR/link"} {
		review := s.request("write_file", fmt.Sprintf(`{"path":%q,"content":"x"}`, path))
		if s.say(review.DeclineCommand); !strings.Contains(review.Text, "Only the call is pinned") || strings.Contains(review.Text, "not for the server") {
			t.Error(review.Text)
		}
	}
}

func TestTheServersMovesAreSummedUpAsMoves(t *testing.T) {
	s := newShare(t)
	s.write("other.txt", "tea\n")
	s.client.call("ancient_submit_plan", `{"objective":"Tidy","steps":[
		{"tool":"share_move_file","arguments":{"source":"list.txt","destination":"a.txt"}},
		{"tool":"share_move_file","arguments":{"source":"other.txt","destination":"b.txt"}}]}`)
	review := s.review()
	if !strings.HasPrefix(review.Summary, "Move 2 files") || !strings.Contains(review.Text, "a.txt: moved from "+s.dir+"/list.txt") || review.Steps[0].InTree {
		t.Error(review.Text)
	}
	s.run(review)
	s.undo(review.Action)
	s.want("list.txt", "milk\nbread\n")
	s.want("b.txt", "")
}
