package release_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ancientos/ancient/adapters/chen/internal/release"
)

// titles maps each title to "show|year|season|first|last", or "" if it numbers no episode.
var titles = map[string]string{
	"Pioneer.One.S01E02.720p.x264-VODO":               "Pioneer One||1|2|2",
	"pioneer_one_s1e2.mkv":                            "pioneer one||1|2|2",
	"Pioneer One (2010) - S01E02 - The Man from Mars": "Pioneer One|2010|1|2|2",
	"Pioneer.One.2010.S01.E02.1080p":                  "Pioneer One|2010|1|2|2",
	"Pioneer One 1x02 HDTV":                           "Pioneer One||1|2|2",
	"Pioneer One [1x02]":                              "Pioneer One||1|2|2",
	"Pioneer One, Season 1, Episode 2":                "Pioneer One||1|2|2",
	"[Group] Pioneer One - S01E02v2 [1080p]":          "Pioneer One||1|2|2",
	"www.site.example - Pioneer One S01E02":           "Pioneer One||1|2|2",
	"Pioneer.One.S01E02-720p":                         "Pioneer One||1|2|2",
	"Pioneer.One.S01E02-1080":                         "Pioneer One||1|2|2",
	"Pioneer.One.S01E02-10bit":                        "Pioneer One||1|2|2",
	"Pioneer.One.S01E02x264":                          "Pioneer One||1|2|2",
	"Pioneer.One.S01E02E03":                           "Pioneer One||1|2|3",
	"Pioneer.One.S01E01-E06.720p":                     "Pioneer One||1|1|6",
	"Pioneer.One.S01E01-02":                           "Pioneer One||1|1|2",
	"Pioneer.One.S01E01.S01E02":                       "Pioneer One||1|1|2",
	"Pioneer One 1x01-1x02":                           "Pioneer One||1|1|2",
	"Pioneer.One.S01E01-E99":                          "Pioneer One||1|1|99",
	"Pioneer.One.S00E01.Special":                      "Pioneer One||0|1|1",
	"Long.Runner.S21E1042":                            "Long Runner||21|1042|1042",
	"1923.S01E02":                                     "1923||1|2|2",
	"1923.2022.S01E02":                                "1923|2022|1|2|2",
	"3x3.Eyes.S01E02":                                 "3x3 Eyes||1|2|2",
	"10x10.Kitchens.S01E02":                           "10x10 Kitchens||1|2|2",
	"S01E02.mkv":                                      "||1|2|2",
	"Pioneer.One.S01.COMPLETE.1920x1080":              "",
	"Pioneer One Season 1":                            "",
	"Pioneer.One.S01E02345":                           "",
	"Test Release":                                    "",
	strings.Repeat("Pioneer One ", 1000) + "S01E02":   "",
}

func TestParse(t *testing.T) {
	for text, want := range titles {
		got := ""
		if title, ok := release.Parse(text); ok {
			got = fmt.Sprintf("%s|%s|%d|%d|%d", title.Show.Name, title.Show.Year, title.Season, title.First, title.Last)
		}
		if got != want {
			t.Errorf("%.60s: got %q, want %q", text, got, want)
		}
	}
}

func TestSameShow(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"pioneer one", "Pioneer One (2010) {tmdb-33050}", true},
		{"Pioneer One 2010", "Pioneer One (2010) [imdbid-tt1748166]", true},
		{"Pioneer One (2010)", "Pioneer One (2024)", false},
		{"Pioneer One", "Pioneer", false},
		{"The Office", "The Office US", false},
		{"The Office (US)", "The Office US", true},
		{"Law & Order", "Law and Order", true},
		{"Bob’s Café", "Bobs Cafe", true},
		{"S.W.A.T.", "SWAT", true},
		{"Space: 1999", "Space 1999 (1975)", true},
		{"ガイド", "カイト", false},
		{"???", "!!!", false},
	} {
		a, b := release.ParseShow(c.a), release.ParseShow(c.b)
		if a.Is(b) != c.same || b.Is(a) != c.same {
			t.Errorf("%q and %q: want same = %v", c.a, c.b, c.same)
		}
	}
}

func TestMentions(t *testing.T) {
	const title = "Dash.Cam.S01E02.1080p.WEB-DL.H.264-Camelot"
	for term, want := range map[string]bool{"1080P": true, "webdl": true, "h264": true, "camelot": true, "cam": false, "080p": false, "": false} {
		if release.Mentions(title, term) != want {
			t.Errorf("%q: want %v", term, want)
		}
	}
}

// FuzzParse holds that the name Chen gives a file reads back as the same episode.
func FuzzParse(f *testing.F) {
	for text := range titles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		release.Mentions(text, "1080p")
		title, ok := release.Parse(text)
		if !ok {
			return
		}
		episode := release.Episode{Show: title.Show, Season: title.Season, Number: title.First}
		again, ok := release.Parse("Show - " + episode.Code() + ".mkv")
		if !title.Holds(episode) || !ok || !again.Holds(episode) || again.First != again.Last {
			t.Errorf("%q: %+v reads back as %+v", text, title, again)
		}
	})
}
