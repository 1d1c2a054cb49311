package kernel

import (
	"slices"
	"strings"

	"github.com/ancientos/ancient/wasm/card"
)

// writesToNoFile reports whether the phrase of files_write took a recipient for a path, as
// in "write a mail to my boss". Planning cannot notice that, since any name can be written to.
func writesToNoFile(r card.Route) bool {
	at := slices.IndexFunc(r.Params, func(p card.Param) bool { return p.Name == "path" })
	if r.Capability != "files_write" || at < 0 || len(r.Request.Calls) > 0 && r.Request.Calls[0].Capability == r.Capability {
		return false
	}
	path := strings.ToLower(r.Params[at].Value)
	if strings.ContainsAny(path, "./:") {
		return strings.Contains(path, "@") && prefersAnother(r)
	}
	first, _, more := strings.Cut(path, " ")
	return prefersAnother(r) || more && slices.Contains([]string{"my", "our", "the", "a"}, first)
}

// prefersAnother reports whether the inferred reading names a different capability
// than the phrase does, other than a file capability.
func prefersAnother(r card.Route) bool {
	name := ""
	if len(r.Request.Calls) > 0 {
		name = r.Request.Calls[0].Capability
	} else if len(r.Request.Candidates) > 0 && r.Request.Candidates[0].Named {
		name = r.Request.Candidates[0].Capability
	}
	return name != "" && name != r.Capability && !strings.HasPrefix(name, "files_")
}

// isMisread reports whether a phrase took words that were not its values, as
// "remove {path}" does in "remove milk from the list", and they have a better reading.
func isMisread(r card.Route, reply *card.Reply) bool {
	lacks := card.Find[*card.Unavailable](reply.Cards)
	if lacks == nil || card.Find[*card.Action](reply.Cards) != nil {
		return false
	}
	inferred := r.Request
	switch lacks.Requirement {
	case card.NeedsParameter:
		return len(inferred.Calls) > 1 || len(inferred.Calls) == 1 && !slices.Equal(inferred.Calls[0].Params, r.Params) ||
			inferred.Hold == card.HoldBadValue
	case card.NeedsTarget:
		if len(inferred.Calls) > 0 {
			return len(inferred.Calls) > 1 || inferred.Calls[0].Capability != r.Capability || !slices.Equal(inferred.Calls[0].Params, r.Params)
		}
		named := slices.ContainsFunc(r.Params, func(p card.Param) bool { return strings.ContainsAny(p.Value, "./") })
		prose := slices.ContainsFunc(r.Params, func(p card.Param) bool { return strings.Count(p.Value, " ") > 1 })
		return inferred.Hold != "" && !named && (prose || prefersAnother(r))
	}
	return false
}
