package httpcall_test

import (
	"testing"

	"github.com/ancientos/ancient/adapters/httpcall"
	"github.com/ancientos/ancient/host/adapter"
)

func TestValuesInAnAddress(t *testing.T) {
	const origin, refused = "http://127.0.0.1:1", ""
	for _, c := range []struct{ path, params, want string }{
		{"/logs?unit={a}&lines={b}&all=1", `{"a":"x y"}`, "/logs?unit=x+y&all=1"},
		{"/logs?lines={b}", `{}`, "/logs"},
		{"/states/{a}", `{}`, "/states"},
		{"/states/{a}/history", `{}`, refused},
		{"/states/{a}{b}", `{"a":".","b":"."}`, refused},
		{"/get?file=/logs/{a}", `{"a":"../token"}`, refused},
		{"/get?file=/logs/{a}&q={b}", `{"a":"x","b":"../y"}`, "/get?file=/logs/x&q=..%2Fy"},
	} {
		set, err := httpcall.New(httpcall.Settings{URL: origin + c.path}, nil, []string{"a", "b"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		steps, err := set.Capabilities[0].Handler.Plan(t.Context(), adapter.Request{Params: []byte(c.params)})
		if (err != nil) != (c.want == refused) || err == nil && steps[0].Fact("request") != "GET "+origin+c.want {
			t.Errorf("%s with %s gave %+v, %v", c.path, c.params, steps, err)
		}
	}
}
