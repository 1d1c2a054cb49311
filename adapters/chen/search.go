package chen

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/ancientos/ancient/adapters/chen/internal/release"
	"github.com/ancientos/ancient/adapters/chen/internal/torznab"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const standardMaxSize = 20_000_000_000

var standardResolutions = []string{"1080p", "720p"}

// candidate is a listing of the wanted episode.
type candidate struct {
	torznab.Listing
	indexer string
	year    string
	// preferred are the operator's terms that it matches.
	preferred []string
	// order ranks it: the lower, the better.
	order []int
}

// search asks every indexer at once and returns the acceptable listings, best
// first, with a remark on each indexer that failed.
func (j job) search(ctx context.Context, wanted release.Episode) (ranked []candidate, remarks []string, err error) {
	names := j.settings.indexerNames()
	found, failures := make([][]torznab.Listing, len(names)), make([]error, len(names))
	var searches sync.WaitGroup
	for i, name := range names {
		searches.Go(func() { found[i], failures[i] = j.indexers[name].Search(ctx, wanted) })
	}
	searches.Wait()
	if !slices.Contains(failures, nil) {
		return nil, nil, failures[0]
	}

	excluded := map[string]int{}
	for i, name := range names {
		if failures[i] != nil {
			remarks = append(remarks, adapter.AsUnavailable(failures[i]).Missing)
		}
		for _, listing := range found[i] {
			if c, objection := j.settings.Prefer.judge(listing, wanted); objection != "" {
				excluded[objection]++
			} else {
				c.indexer = name
				ranked = append(ranked, c)
			}
		}
	}
	if len(ranked) == 0 {
		for _, objection := range slices.Sorted(maps.Keys(excluded)) {
			remarks = append(remarks, fmt.Sprintf("%s %s", english.Plural(excluded[objection], "result", ""), objection))
		}
		return nil, nil, adapter.Lacks(card.NeedsTarget, "no indexer offers %s (%s)", j.episode, cmp.Or(strings.Join(remarks, "; "), "no results")).
			Remedy("Spell the show as releases do, loosen [chen.prefer] in ancient.toml, or try again later.")
	}
	if years := distinctYears(ranked); wanted.Show.Year == "" && len(years) > 1 {
		return nil, nil, adapter.Lacks(card.NeedsParameter, "shows from %s are all called %s", english.WordSeries(years, "and"), wanted.Show.Text).
			Remedy("Give the year: get %s (%s) %s", wanted.Show.Text, years[len(years)-1], wanted.Code())
	}
	// Where another show has the name, a title with no year may be that one's.
	contested := slices.ContainsFunc(slices.Concat(found...), func(l torznab.Listing) bool {
		title, _ := release.Parse(l.Title)
		return title.Show.Is(release.ParseShow(wanted.Show.Name)) && !title.Show.Is(wanted.Show)
	})
	certain := func(c candidate) int { return first(!contested || c.year != "") }
	slices.SortStableFunc(ranked, func(a, b candidate) int {
		return cmp.Or(certain(a)-certain(b), slices.Compare(a.order, b.order), strings.Compare(a.Title, b.Title))
	})
	return withoutRepeats(ranked), remarks, nil
}

// judge ranks a listing, or says what is wrong with it.
func (p Preferences) judge(listing torznab.Listing, wanted release.Episode) (c candidate, objection string) {
	mentioned := func(term string) bool { return release.Mentions(listing.Title, term) }
	title, numbered := release.Parse(listing.Title)
	switch {
	case numbered && !title.Show.Is(wanted.Show):
		return c, "for another show"
	case numbered && title.Season == wanted.Season && title.First == wanted.Number && title.Extent != release.OneEpisode:
		return c, "with " + string(title.Extent)
	case !numbered || !title.Is(wanted):
		return c, "for other episodes or whole seasons"
	case slices.ContainsFunc(p.Reject, mentioned):
		return c, "with a rejected term"
	case listing.Size > p.maxSize():
		return c, "over max_size"
	case listing.Seeders >= 0 && listing.Seeders < *cmp.Or(p.MinSeeders, new(1)):
		return c, "with too few seeders"
	}

	c = candidate{Listing: listing, year: title.Show.Year}
	resolutions := p.Resolutions
	if resolutions == nil {
		resolutions = standardResolutions
	}
	for _, term := range slices.Concat(resolutions, p.Terms) {
		if mentioned(term) {
			c.preferred = append(c.preferred, term)
		}
		c.order = append(c.order, first(mentioned(term)))
	}
	c.order = append(c.order,
		first(wanted.Show.Year == "" || c.year == wanted.Show.Year),
		first(mentioned("proper") || mentioned("repack")),
		-listing.Seeders)
	return c, ""
}

// first sorts what has a quality before what lacks it.
func first(quality bool) int {
	if quality {
		return 0
	}
	return 1
}

func (p Preferences) maxSize() int64 { return cmp.Or(p.MaxSize.bytes, standardMaxSize) }

// rankReasons says why a candidate ranks where it does.
func (c candidate) rankReasons() string {
	seeders := "seeders not stated"
	if c.Seeders >= 0 {
		seeders = english.Plural(c.Seeders, "seeder", "")
	}
	return strings.Join(append(slices.Clip(c.preferred), seeders), ", ")
}

func distinctYears(candidates []candidate) (years []string) {
	for _, c := range candidates {
		if c.year != "" {
			years = append(years, c.year)
		}
	}
	slices.Sort(years)
	return slices.Compact(years)
}

// withoutRepeats keeps the best listing of each torrent.
func withoutRepeats(ranked []candidate) []candidate {
	seen := map[string]bool{}
	return slices.DeleteFunc(ranked, func(c candidate) bool {
		key := cmp.Or(c.Hash, fmt.Sprint(c.indexer, "/", c.Title, "/", c.Size))
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}
