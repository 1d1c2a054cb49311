package plugin_test

import (
	"testing"

	"github.com/ancientos/ancient/host/plugin/grant"
	"github.com/ancientos/ancient/host/plugin/plugintest"
)

func TestAStaleHandleNamesNoOtherBlock(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.install("handles", plugintest.Build(t, "testdata/handles"))
	r.must(r.grant("handles", grant.Choices{}))
	contains(t, r.output("handles", args{"do": "free the request"}), "got kept")
	contains(t, r.output("handles", args{"do": "free twice"}), "got second")
	contains(t, r.output("handles", args{"do": "store a freed block"}), "whose block was freed", "it changed nothing")
}
