// Package release reads the names of releases, video files and shows.
package release

import (
	"cmp"
	"fmt"
	"strings"
)

// maxTitle is several times the longest name that a file system allows.
const maxTitle = 1000

var (
	sitePrefix = pattern(`^\s*(?:(?:\[[^\]]*\]|【[^】]*】|www\.\S+\s+-)[\s._-]*)+`)
	// otherNumbering may stand between a show's name and its season: a date, or the 14 of "Show - 14 (S02E02)".
	otherNumbering = pattern(`(?: \(?(?:19|20)\d\d[ -][01]\d[ -][0-3]\d\)?[ -]*| - \d{2,4} [(\[])$`)
	seasonless     = pattern(`(?:` + wordStart + episodeWord + `[ ._]?|[ _]-[ _])(\d)`)
	separators     = strings.NewReplacer(".", " ", "_", " ")

	// These match what follows a numbering. The 5 of ".5.1" is about sound.
	halfNumber = pattern(`^[.,]5(?:v\d)?(?:$|[^\pL\pN.]|\.(?:$|[^1]|1\d))`)
	bonus      = pattern(wordStart + `(?:recap(?:$|\PL)|(?:trailer|teaser|promo|preview|extras|featurette|making.of|behind.the.scenes|deleted.scenes)` +
		`(?:\.\w{3})?(?:$|[ ._-]*[\d(\[\])]))`)
	piece  = pattern(`^(?:[a-d]|[ ._(\[-]*(?:part|pt|cd|dis[ck])[ ._]?(\d))(?:$|[^\pL\pN])`)
	double = pattern(wordStart + `(?:double.episode|doppelfolge)`)
)

// Episode is one episode of a show.
type Episode struct {
	Show           Show
	Season, Number int
}

// Code returns the conventional numbering, such as S01E02.
func (e Episode) Code() string { return fmt.Sprintf("S%02dE%02d", e.Season, e.Number) }

func (e Episode) String() string { return e.Show.Text + " " + e.Code() }

// Extent says how much of an episode a title holds, in the words of a warning.
type Extent string

// The extents.
const (
	OneEpisode      Extent = "one episode"
	SeveralEpisodes Extent = "several episodes"
	PartOfAnEpisode Extent = "a part of an episode"
	// Extra has an episode's number but is not that episode: E05.5, a recap, a trailer.
	Extra Extent = "a recap or another extra"
)

// Title is what the name of a release or file says that it holds.
type Title struct {
	Show Show
	// First and Last differ when it holds a run of episodes.
	Season, First, Last int
	Extent              Extent
}

// Parse reads a title. It fails for one that numbers no episode, such as a season pack.
func Parse(text string) (title Title, ok bool) {
	first, ok := findNumbering(text)
	if !ok {
		return Title{}, false
	}
	name := otherNumbering.ReplaceAllString(separators.Replace(sitePrefix.ReplaceAllString(text[:first.start], "")), "")
	title = Title{
		Show:   ParseShow(strings.TrimRight(name, " -–,:([")),
		Season: first.season, First: first.episode, Last: first.episode, Extent: extent(first, text[first.end:]),
	}
	for last, rest := first, text[first.end:]; ; rest = rest[last.end:] {
		if last, ok = nextEpisode(last, rest); !ok {
			return title, true
		}
		if last.season == title.Season {
			title.First, title.Last = min(title.First, last.episode), max(title.Last, last.episode)
		}
		if last.season != first.season || last.episode != first.episode {
			title.Extent = SeveralEpisodes
		}
	}
}

// ExtentOf is the extent of any name, also of one without a season, such as "Show - 05.5" or "E07-E08".
func ExtentOf(name string) Extent {
	title, ok := Parse(name)
	if at := seasonless.FindStringSubmatchIndex(name); !ok && at != nil {
		title, _ = Parse("S01E" + name[at[2]:])
	}
	return cmp.Or(title.Extent, OneEpisode)
}

// extent judges by the words that follow a numbering. When they can be read in
// two ways, it takes the one that keeps the file out of the library.
func extent(n numbering, rest string) Extent {
	if halfNumber.MatchString(rest) || n.season > 0 && bonus.MatchString(rest) { // season 0 is for extras
		return Extra
	}
	// "E05 Part 5" is that episode's title, but "E02 Part 2" may be its second half.
	if match := piece.FindStringSubmatch(rest); match != nil && (number(match[1]) != n.episode || n.episode <= 2) {
		return PartOfAnEpisode
	}
	again := numberings[0].FindStringSubmatch(rest)
	if double.MatchString(rest) || again != nil && (number(again[2]) != n.season || number(again[3]) != n.episode) {
		return SeveralEpisodes
	}
	return OneEpisode
}

// Holds reports whether the title has the episode or a part of it, whatever the show.
func (t Title) Holds(e Episode) bool {
	return t.Extent != Extra && t.Season == e.Season && t.First <= e.Number && e.Number <= t.Last
}

// Is reports whether the title names all of that episode of that show, and nothing more.
func (t Title) Is(e Episode) bool { return t.Extent == OneEpisode && t.Holds(e) && t.Show.Is(e.Show) }

// Mentions reports whether term stands in a title as whole words after the
// show's name. Case and punctuation do not count: "WEB-DL" finds "web.dl" and "WEBDL".
func Mentions(title, term string) bool {
	if n, found := findNumbering(title); found {
		title = title[n.start:]
	}
	wanted, all := key(term), words(title)
	for start := range all {
		rest := wanted
		for _, word := range all[start:] {
			var found bool
			if rest, found = strings.CutPrefix(rest, word); !found {
				break
			}
			if rest == "" {
				return true
			}
		}
	}
	return false
}
