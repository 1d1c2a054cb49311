package release

import (
	"regexp"
	"strconv"
)

// The pieces of the patterns below.
const (
	wordStart   = `(?:^|[^\pL\pN])`
	gap         = `[ ._,:–-]{0,3}`
	seasonWord  = `(?:season|series|saison|staffel|temporada|stagione|seizoen|sezon)`
	episodeWord = `(?:episodes?|épisode|episodio|cap[ií]tulo|folge|aflevering|odcinek|ep|e)`
)

func pattern(text string) *regexp.Regexp { return regexp.MustCompile(`(?i)` + text) }

// numberings capture the whole numbering, the season and the episode. The first
// that matches wins, because a show's own name may look like the later ones.
// Each states a season: "Part 2", "E07" and "- 1013" could be in any.
var numberings = []*regexp.Regexp{
	// S01E02, S01.Ep.02, S01 - E02, S01xE02, S01x02
	pattern(wordStart + `(s(\d{1,4})` + gap + `(?:x?` + episodeWord + `[ ._]?|x)(\d{1,4}))`),
	// Season 1 Episode 2, Staffel 1 Folge 2
	pattern(wordStart + `(` + seasonWord + gap + `(\d{1,4})` + gap + episodeWord + gap + `(\d{1,4}))`),
	// Series 1 2of6
	pattern(wordStart + `(` + seasonWord + gap + `(\d{1,2})[ ._-]+(\d{1,2}) ?of ?\d{1,2})`),
	// Temporada 1 [HDTV][Cap.102]
	pattern(wordStart + `(temporada \d+\b.*\[cap\.(\d{1,2})(\d\d))`),
	// 1x02, 1x2, and a year as the season: 2016x231, but not 1920x800
	pattern(wordStart + `((\d{1,2}|19[3-9]\d|20[0-3]\d)[x×](\d{1,3}))`),
	// [Group] Show S2 - 05
	pattern(`^\[.*` + wordStart + `((?:s|season )(\d{1,2}) - (\d\d))`),
	// showS01E02
	pattern(`(s(\d\d)e(\d\d))`),
	// show.102.hdtv, of old broadcast captures. Anywhere else, 102 may count from the show's start.
	pattern(`\.(([1-9])([0-3]\d))(?:\.[1-9][0-3]\d)?(?:\.(?:proper|repack|ws|720p))*\.[hp]dtv`),
}

var (
	codec = pattern(`^\d{1,2}x26[45]$`)
	// numberEnd follows a whole number, so that the 720 of "E01-720p" is no episode.
	numberEnd = pattern(`^(?:v\d|[a-d])?(?:$|[^\pL\pN]|(?:ep?|x|s\d+e)\d)`)

	// The ways to add an episode. Each captures a season, which may be empty, and an episode.
	// E01E02, E01 - Ep02, S01E01.S01E02, 1x01-1x02
	markedEpisode = pattern(`^(?:[ ._+&,~/–-]{0,3}|[ ._](?:and|to)[ ._])(?:s?(\d{1,4})[ ._-]?)?(?:` + episodeWord + `[ .]?|x)(\d{1,4})`)
	// E01-02, E01 & 02, E01 to 06
	joinedEpisode = pattern(`^(?:[-–]|[ ._]?[+&,~/][ ._]?|[ ._](?:and|to)[ ._])()(\d{1,4})`)
	// 1x01_02, E01.02, 101.102, where an episode's title could also begin
	adjacentEpisode = pattern(`^(?:[ ._]| - )(\d{1,2})?(\d\d)`)
)

// numbering is a season and an episode, and where in a title they stand.
type numbering struct {
	start, end      int
	season, episode int
}

func findNumbering(text string) (n numbering, found bool) {
	if len(text) > maxTitle {
		return n, false
	}
	for _, form := range numberings {
		for _, at := range form.FindAllStringSubmatchIndex(text, -1) {
			if numberEnd.MatchString(text[at[3]:]) && !codec.MatchString(text[at[2]:at[3]]) {
				return numbering{at[2], at[3], number(text[at[4]:at[5]]), number(text[at[6]:at[7]])}, true
			}
		}
	}
	return n, false
}

// nextEpisode reads a further episode from the start of rest, which follows last.
func nextEpisode(last numbering, rest string) (next numbering, found bool) {
	// A longer leap without an E is something else: "-1080", a year.
	const longestRun = 50
	for _, form := range []*regexp.Regexp{markedEpisode, joinedEpisode, adjacentEpisode} {
		match := form.FindStringSubmatch(rest)
		if match == nil || !numberEnd.MatchString(rest[len(match[0]):]) {
			continue
		}
		next = numbering{end: len(match[0]), season: last.season, episode: number(match[2])}
		if match[1] != "" {
			next.season = number(match[1])
		}
		leap := next.episode - last.episode
		switch form {
		case markedEpisode:
			found = !notAnEpisode.MatchString(match[0]) || leap == 1
		case joinedEpisode:
			found = leap > 0 && leap <= longestRun
		case adjacentEpisode:
			found = next.season == last.season && (leap == 1 || leap > 0 && match[1] == "" && match[2][0] == '0')
		}
		if found {
			return next, true
		}
	}
	return next, false
}

// notAnEpisode matches the end of x264 and of 1920x1080.
var notAnEpisode = pattern(`(?:x26[45]|\d{3}x\d{3,4})$`)

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns allow four digits at most
	return n
}
