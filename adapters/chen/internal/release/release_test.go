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
	"Pioneer One 3x4":                                 "Pioneer One||3|4|4",
	"Pioneer.One.S01.Ep06.720p":                       "Pioneer One||1|6|6",
	"Pioneer.One.S01.EP.06":                           "Pioneer One||1|6|6",
	"Pioneer One - S02 - E06 - Landfall":              "Pioneer One||2|6|6",
	"Pioneer One S02xE06":                             "Pioneer One||2|6|6",
	"Pioneer One S2 Episode 6":                        "Pioneer One||2|6|6",
	"Pioneer One Season 2 Ep 6":                       "Pioneer One||2|6|6",
	"Pioneer.One.Staffel.2.Folge.6.German":            "Pioneer One||2|6|6",
	"Pioneer One Saison 2 Épisode 6":                  "Pioneer One||2|6|6",
	"Pioneer.One.Series.2.3of6.Landfall":              "Pioneer One||2|3|3",
	"Pioneer One - Temporada 2 [HDTV][Cap.206]":       "Pioneer One||2|6|6",
	"[Subs] Pioneer One S2 - 06 (1080p)":              "Pioneer One||2|6|6",
	"[site] [Subs] Pioneer One - 14 (S02E06)":         "Pioneer One||2|6|6",
	"Pioneer One 2011 10 05 S02E06":                   "Pioneer One||2|6|6",
	"Pioneer One - 2011x106":                          "Pioneer One||2011|106|106",
	"pioneer.one.206.hdtv-vodo":                       "pioneer one||2|6|6",
	"vodo-pios02e06-720p":                             "vodo-pio||2|6|6",
	"Pioneer One - 4x01_02 - Landfall":                "Pioneer One||4|1|2",
	"pioneer.one.205.206.hdtv":                        "pioneer one||2|5|6",
	"Pioneer One S01 Ep01 - Ep03":                     "Pioneer One||1|1|3",
	"Pioneer One Season 1 Episodes 1 to 6":            "Pioneer One||1|1|6",
	"[Subs] Pioneer One S2 - 01 ~ 06 [Batch]":         "Pioneer One||2|1|6",
	"Pioneer One S01 - 05 Complete":                   "",
	"Pioneer.One.S01.DD5.1x264":                       "",
	"Pioneer One S01 1920x800":                        "",
	"[Subs] Pioneer One - 206 [720p]":                 "",
	"Pioneer.One.Part.2.720p":                         "",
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

func TestOnlyAWholeSingleEpisodeIsThatEpisode(t *testing.T) {
	fifth := release.Episode{Show: release.ParseShow("Pioneer One"), Season: 1, Number: 5}
	for want, endings := range map[release.Extent][]string{
		release.OneEpisode: {
			"", ".720p", ".5.1.AAC", ".50.Days", " - 12 Miles Out", " - Landfall, Part 1", " Part 5", ".Trailer.Park", ".x264",
			" 1920x1080", "v2", " - 013 - Landfall", ".2011.10.05", " (S01E05)", ".EAC3", ".Recapture",
		},
		release.Extra:           {".5", ".5.Recap", ".5.1080p", ",5 [720p]", ".5v2.mkv", ".Recap", ".720p.RECAP-VODO", ".Trailer.mkv", ".Behind.the.Scenes.720p"},
		release.PartOfAnEpisode: {"a", "b.720p", ".Part.1", " - pt2.mkv", ".CD1.avi", " (Part 2)"},
		release.SeveralEpisodes: {
			"E06", "_06", ".06.720p", " & 6", "+06", " and 06", ",06", "/06", "E04", "-S02E01", "S01E06", "-x06", " - 06 - Landfall",
			" Landfall & S01E06 Liftoff", ".Double.Episode",
		},
	} {
		for _, ending := range endings {
			title, _ := release.Parse("Pioneer.One.S01E05" + ending)
			if title.Extent != want || title.Is(fifth) != (want == release.OneEpisode) || title.Holds(fifth) == (want == release.Extra) {
				t.Errorf("%q: got %+v, want %s", ending, title, want)
			}
		}
	}
	if special, _ := release.Parse("Pioneer.One.S00E01.Recap"); special.Extent != release.OneEpisode {
		t.Errorf("a special is %s", special.Extent)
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
		{"Ørnen på Straße 1", "Ornen pa Strasse 1", true},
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
		if title.Holds(episode) == (title.Extent == release.Extra) || !ok || !again.Holds(episode) || again.First != again.Last {
			t.Errorf("%q: %+v reads back as %+v", text, title, again)
		}
	})
}
