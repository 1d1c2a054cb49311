package release

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	// idHint is a media server's hint in a folder's name, such as {tmdb-123}.
	idHint       = regexp.MustCompile(`(?i)\s*[\[{](?:tmdb|tvdb|imdb)(?:id)?[-=][^\]}]*[\]}]`)
	trailingYear = regexp.MustCompile(`^(.*[\pL\pN].*?)[\s._(\[-]+((?:19|20)\d\d)[)\]]?$`)
	// asInReleases spells signs, and letters that are more than a letter with an accent.
	asInReleases = strings.NewReplacer("'", "", "’", "", "`", "", "´", "", "&", " and ", "ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l")
)

// Show is a show's name, as someone typed it or a release or folder spells it.
type Show struct {
	// Text is the whole name; Name is the same without a closing Year.
	Text, Name, Year string
}

// ParseShow reads a name such as "Pioneer One (2010) {tmdb-33050}".
func ParseShow(text string) Show {
	text = strings.Join(strings.Fields(idHint.ReplaceAllString(text, "")), " ")
	if match := trailingYear.FindStringSubmatch(text); match != nil {
		return Show{Text: text, Name: strings.TrimRight(match[1], " ._-(["), Year: match[2]}
	}
	return Show{Text: text, Name: text}
}

// Is reports whether two names can mean one show. Case, accents and punctuation
// do not count, and a year counts only when both give one.
func (s Show) Is(other Show) bool {
	mine, theirs := key(s.Name), key(other.Name)
	if mine == theirs {
		return mine != "" && (s.Year == other.Year || s.Year == "" || other.Year == "")
	}
	// What looked like a year may be part of the name: "Space 1999 (1975)".
	return mine+s.Year == theirs || mine == theirs+other.Year
}

// Abbreviates reports whether a file that goes by this name may be of the other
// show. Files shorten names, as in "group-pio", or leave them out.
func (s Show) Abbreviates(other Show) bool {
	if s.Is(other) || key(s.Text) == "" {
		return true
	}
	if s.Year != "" && other.Year != "" && s.Year != other.Year {
		return false
	}
	_, ungrouped, _ := strings.Cut(s.Name, "-")
	for _, whole := range []string{key(other.Text), strings.TrimPrefix(key(other.Text), "the")} {
		if shortens(key(s.Name), whole) || shortens(key(ungrouped), whole) {
			return true
		}
	}
	return false
}

// shortens reports whether short is whole's first letter and some of the rest, in order.
func shortens(short, whole string) bool {
	for i, letter := range short {
		skipped, rest, found := strings.Cut(whole, string(letter))
		if !found || i == 0 && skipped != "" {
			return false
		}
		whole = rest
	}
	return short != ""
}

// Query returns the name as indexers expect it: plain words, without the year.
func (s Show) Query() string { return strings.Join(words(s.Name), " ") }

func key(name string) string { return strings.Join(words(name), "") }

// words returns the words of text in lower case, without Latin accents.
func words(text string) []string {
	bare := strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f {
			return -1
		}
		return r
	}, strings.ToLower(norm.NFKD.String(asInReleases.Replace(strings.ToLower(text)))))
	return strings.FieldsFunc(norm.NFC.String(bare), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
	})
}
