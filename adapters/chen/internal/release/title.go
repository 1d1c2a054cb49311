// Package release reads the names of releases, video files and shows.
package release

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// maxTitle is several times the longest name that a file system allows.
const maxTitle = 1000

var (
	// numberings are in order of trust: a show's own name may look like the later ones.
	numberings = []*regexp.Regexp{
		regexp.MustCompile(`(?i)(?:^|[^\pL\pN])s(\d{1,4})[ ._-]?e(\d{1,4})`),
		regexp.MustCompile(`(?i)(?:^|[^\pL\pN])season[ ._-]*(\d{1,4})[ ._,-]*episode[ ._-]*(\d{1,4})`),
		regexp.MustCompile(`(?i)(?:^|[^\pL\pN])(\d{1,2})x(\d{2,3})`),
	}
	// further continues a numbering: E01E02, E01-E03, E01-02, 1x01-1x02, S01E01.S01E02.
	further = regexp.MustCompile(`(?i)^(?:[ ._+&-]{0,3}(?:s\d{1,4}[ ._-]?)?e|x|[ ._+&-]{1,3}\d{1,2}x|[-+&])(\d{1,4})`)
	// ending closes a numbering, so that the 720 of "E01-720p" is no episode.
	ending     = regexp.MustCompile(`(?i)^(?:v\d)?(?:$|[^\pL\pN]|[ex]\d)`)
	sitePrefix = regexp.MustCompile(`(?i)^\s*(?:\[[^\]]*\]|www\.\S+\s+-)[\s._-]*`)
	separators = strings.NewReplacer(".", " ", "_", " ")
)

// Episode is one episode of a show.
type Episode struct {
	Show           Show
	Season, Number int
}

// Code returns the conventional numbering, such as S01E02.
func (e Episode) Code() string { return fmt.Sprintf("S%02dE%02d", e.Season, e.Number) }

func (e Episode) String() string { return e.Show.Text + " " + e.Code() }

// Title is what the name of a release or file says that it holds.
type Title struct {
	Show Show
	// First and Last differ when it holds several episodes.
	Season, First, Last int
}

// Parse reads a title. It fails for one that numbers no episode, such as a season pack.
func Parse(text string) (title Title, ok bool) {
	at := locate(text)
	if at == nil {
		return Title{}, false
	}
	name := separators.Replace(sitePrefix.ReplaceAllString(text[:at[0]], ""))
	first := number(text[at[4]:at[5]])
	return Title{
		Show:   ParseShow(strings.TrimRight(name, " -–,:([")),
		Season: number(text[at[2]:at[3]]),
		First:  first,
		Last:   lastEpisode(first, text[at[1]:]),
	}, true
}

// locate returns the offsets of the numbering, its season and its episode, or nil.
func locate(text string) []int {
	if len(text) > maxTitle {
		return nil
	}
	for _, numbering := range numberings {
		for _, at := range numbering.FindAllStringSubmatchIndex(text, -1) {
			if ending.MatchString(text[at[1]:]) {
				return at
			}
		}
	}
	return nil
}

func lastEpisode(last int, rest string) int {
	// Without an E, a longer leap is something else: "-1080", "x264", a year.
	const longestRun = 50
	for {
		match := further.FindStringSubmatch(rest)
		if match == nil {
			return last
		}
		rest = rest[len(match[0]):]
		next := number(match[1])
		if next <= last || next > last+longestRun && !strings.ContainsAny(match[0], "Ee") || !ending.MatchString(rest) {
			return last
		}
		last = next
	}
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns admit four digits at most
	return n
}

// Holds reports whether the numbering includes the episode, whatever the show.
func (t Title) Holds(e Episode) bool {
	return t.Season == e.Season && t.First <= e.Number && e.Number <= t.Last
}

// Is reports whether the title names that episode of that show, and no other.
func (t Title) Is(e Episode) bool { return t.First == t.Last && t.Holds(e) && t.Show.Is(e.Show) }

// Mentions reports whether term stands in a title as whole words after the
// show's name. Case and punctuation do not count: "WEB-DL" finds "web.dl" and "WEBDL".
func Mentions(title, term string) bool {
	if at := locate(title); at != nil {
		title = title[at[1]:]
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
