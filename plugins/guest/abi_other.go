//go:build !wasip1

package guest

// A plugin also compiles natively, for editors, linters and unit tests.

const noHost = "guest: access needs a host: run the plugin with `ancient plugin test`"

func configGet(string) string { panic(noHost) }

func varGet(string) string { panic(noHost) }

func varSet(_, _ string) { panic(noHost) }

func logInfo(text string) { println(text) }

func httpRequest(JSON, string) Response { panic(noHost) }

func fileRequest(JSON, string) (int, string) { panic(noHost) }
