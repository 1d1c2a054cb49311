package chen

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/ancientos/ancient/host/adapter"
)

// The subjects of facts. A job is resumed from them, so they outlive a restart
// and an upgrade: do not reword them.
const (
	factRelease     = "release"
	factIndexer     = "indexer"
	factHash        = "infohash"
	factSize        = "size"
	factFiles       = "files"
	factWarning     = "warning"
	factSavedIn     = "saved in"
	factCategory    = "category"
	factEarlier     = "earlier download"
	factCopies      = "already in the library"
	factRank        = "chosen as"
	factCandidate   = "candidate"
	factVideo       = "video"
	factDestination = "destination"
	factMethod      = "method"
	factListedAs    = "listed as"
	factRatio       = "minimum ratio"
	factSeedTime    = "minimum seeding time"
)

// What a magnet's plan says in place of what only its file list can tell.
const (
	unknownFiles     = "not known yet (a magnet): Chen goes on only with one video of this episode, of about that size, and no executable"
	unknownVideo     = "the torrent's one video"
	unknownExtension = ".<the video's extension>"
)

// The values of factMethod.
const (
	byLinkOrCopy = "hard link, or else a checked copy"
	byLink       = "hard link"
	byCopy       = "checked copy"
)

const day = 24 * time.Hour

// facts pairs subjects with values, and leaves out those with none.
func facts(pairs ...string) (all []adapter.Fact) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			all = append(all, adapter.Fact{Subject: pair[0], Value: pair[1]})
		}
	}
	return all
}

// inherited returns a fact that an earlier step decides: the value that step will
// now leave, if it has yet to run, and otherwise the approved one.
func (j job) inherited(subject string) string {
	if value, ok := j.Expected[subject]; ok && j.Ahead {
		return value
	}
	return j.Step.Fact(subject)
}

func rounded(size int64) string { return humanize.Bytes(uint64(max(size, 0))) }

func exactSize(size int64) string {
	return fmt.Sprintf("%s (%s bytes)", rounded(size), humanize.Comma(size))
}

// listedSize formats the size that an indexer states, for parseListedSize to read back.
func listedSize(size int64) string {
	if size == 0 {
		return "not stated"
	}
	return "about " + rounded(size)
}

func parseListedSize(text string) int64 {
	size, _ := humanize.ParseBytes(strings.TrimPrefix(text, "about ")) // 0 if not stated
	return int64(size)
}

// shortDuration writes a duration without its trailing zero units: 72h, not 72h0m0s.
func shortDuration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// pollInterval grows with the time that something has already taken.
func pollInterval(elapsedSeconds int64, longest time.Duration) time.Duration {
	return min(max(time.Duration(elapsedSeconds)*time.Second/20, time.Second), longest)
}
