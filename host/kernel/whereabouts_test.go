package kernel_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAFileIsFollowedThroughTheMovesOfItsFolders(t *testing.T) {
	h := newHousehold(t)
	if err := os.MkdirAll(filepath.Join(h.Home.Workspace(), "shed"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, move := range []string{
		`{"from":"shed","to":"barn"}`, // before the file was in a folder of that name
		`{"from":"seeds.csv","to":"shed/spring/seeds.csv"}`,
		`{"from":"shed/spring","to":"plot/spring"}`,
		`{"from":"shed","to":"garage"}`, // after it had left
		`{"from":"plot","to":"allotment"}`,
	} {
		h.Advance(time.Minute)
		h.approve(h.wren, "files_move", move, "")
	}
	wantAnswers(t, h.operator, [][2]string{{"history fate target=seeds.csv", `plot to allotment ! barn|garage`}})
}

func TestAnObserverIsNotToldWhoIsConnected(t *testing.T) {
	h := newHousehold(t)
	const question = "What is the coordination status?"
	wantAnswer(t, question, h.observer.Ask(question), `agent 1 ! wren|otto`)
	wantAnswer(t, question, h.operator.Ask(question), `wren`)
}
