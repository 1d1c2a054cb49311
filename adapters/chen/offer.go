package chen

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ancientos/ancient/adapters/chen/internal/torrent"
	"github.com/ancientos/ancient/adapters/chen/internal/torznab"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// none is the value of a minimum that nobody set, and of a video that is not there.
const none = "none"

// offer is the chosen candidate, as the text that its review shows.
type offer struct {
	title, indexer, hash        string
	size, files, video, warning string
	ratio, seedTime             string
	// earlier is set if Chen has added the same torrent for another action.
	earlier string
	// choice records how it was chosen, and is never looked at again.
	choice []adapter.Fact
	// torrent is set only when the offer has just come from the indexer.
	torrent torrent.Torrent
}

// approvedOffer reads the offer back from the download step.
func (j job) approvedOffer() offer {
	fact, effect := j.Step.Fact, adapter.Step{Facts: j.Step.Effects}.Fact
	return offer{
		title: fact(factRelease), indexer: fact(factIndexer), hash: fact(factHash),
		size: fact(factSize), files: fact(factFiles), video: effect(factVideo), warning: fact(factWarning),
		ratio: effect(factRatio), seedTime: effect(factSeedTime), earlier: fact(factEarlier),
		choice: slices.DeleteFunc(slices.Clone(j.Step.Facts), func(f adapter.Fact) bool {
			return f.Subject != factRank && !strings.HasPrefix(f.Subject, factCandidate)
		}),
	}
}

// fetch gets a candidate's torrent. The infohash and the files come from the
// torrent itself, not from what the listing claims.
func (j job) fetch(ctx context.Context, c candidate) (offer, error) {
	fetched, err := j.indexers[c.indexer].Fetch(ctx, c.Listing)
	if err != nil {
		return offer{}, err
	}
	o := offer{
		title: c.Title, indexer: c.indexer, hash: fetched.Hash, torrent: fetched,
		ratio: none, seedTime: none,
	}
	own := j.settings.Indexers[c.indexer]
	if ratio := max(c.MinimumRatio, own.MinimumRatio); ratio > 0 {
		o.ratio = strconv.FormatFloat(ratio, 'f', -1, 64)
	}
	if seedTime := max(c.MinimumSeedTime, own.MinimumSeedTime.Duration); seedTime > 0 {
		o.seedTime = shortDuration(seedTime)
	}
	if fetched.Magnet != "" {
		o.size, o.files, o.video = listedSize(c.Size), unknownFiles, unknownVideo
		return o, nil
	}
	return j.holding(o, torrent.Examine(fetched.Files, j.episode)), nil
}

// holding returns the offer as a file list shows it to be. A magnet whose list
// is what its review promised stays as it was approved.
func (j job) holding(o offer, contents torrent.Contents) offer {
	concerns := slices.Clip(contents.Concerns)
	if limit := j.settings.Prefer.maxSize(); contents.Size > limit {
		concerns = append(concerns, "it is over the max_size of "+rounded(limit))
	}
	if o.files == unknownFiles && len(concerns) == 0 && roughly(contents.Size, parseListedSize(o.size)) {
		return o
	}
	o.size, o.files, o.video = exactSize(contents.Size), contents.String(), videoOf(contents)
	o.warning = strings.Join(concerns, "; ")
	return o
}

func videoOf(contents torrent.Contents) string {
	if contents.Video.Name == "" {
		return none
	}
	return contents.Video.String()
}

// roughly allows for an indexer that rounds, and that confuses GB with GiB.
func roughly(size, listed int64) bool {
	return listed == 0 || max(size-listed, listed-size) <= listed/8
}

// refetch finds the approved release on its indexer again, because the link to
// it holds a key and so was never kept. It does not choose anew.
func (j job) refetch(ctx context.Context, approved offer) (offer, error) {
	indexer, ok := j.indexers[approved.indexer]
	if !ok {
		return offer{}, adapter.Lacks(card.NeedsProvider, "the indexer %s is no longer configured", approved.indexer).
			Remedy("Ask for the episode again.")
	}
	listings, err := indexer.Search(ctx, j.episode)
	if err != nil {
		return offer{}, err
	}
	if len(listings) == 0 {
		// This is also how Prowlarr reports a tracker that is down.
		return offer{}, &adapter.Wait{Reason: indexer.String() + " lists nothing for the episode just now", After: 5 * time.Minute}
	}
	listings = slices.DeleteFunc(listings, func(l torznab.Listing) bool { return l.Title != approved.title })
	slices.SortStableFunc(listings, func(a, b torznab.Listing) int {
		return first(a.Hash == approved.hash) - first(b.Hash == approved.hash)
	})

	// Several torrents may share a title: any of them may be the approved one.
	var found offer
	problem := errors.New("the indexer no longer lists it")
	for _, listing := range listings[:min(len(listings), maxFetches)] {
		o, err := j.fetch(ctx, candidate{Listing: listing, indexer: approved.indexer})
		switch {
		case isTemporary(ctx, err):
			return offer{}, err
		case err != nil:
			problem = err
		case o.hash == approved.hash:
			o.choice = approved.choice
			return o, nil
		case found.hash == "":
			found = o
		}
	}
	if found.hash == "" {
		return offer{}, adapter.Lacks(card.NeedsTarget, "%s cannot be had: %v", approved.title, problem).
			Remedy("Ask for the episode again, to review another candidate.")
	}
	found.choice = approved.choice
	return found, nil
}

// isTemporary reports whether err is an outage or a cancelled call, and no fault of the job.
func isTemporary(ctx context.Context, err error) bool {
	_, wait := errors.AsType[*adapter.Wait](err)
	return wait || err != nil && ctx.Err() != nil
}
