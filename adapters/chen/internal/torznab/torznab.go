// Package torznab searches an indexer such as Prowlarr or Jackett.
package torznab

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ancientos/ancient/adapters/chen/internal/release"
	"github.com/ancientos/ancient/adapters/chen/internal/service"
	"github.com/ancientos/ancient/adapters/chen/internal/torrent"
	"github.com/ancientos/ancient/host/adapter"
)

const (
	pageSize   = 100
	maxPages   = 3
	categoryTV = "5000"
	// deadLinkWait is the first wait after a torrent's link has failed.
	deadLinkWait = 5 * time.Minute
)

// Indexer is one Torznab endpoint.
type Indexer struct{ service.Service }

// Probe checks the address and the key without a request to a tracker.
func (x Indexer) Probe(ctx context.Context) error {
	_, err := x.ask(ctx, url.Values{"t": {"caps"}}, "caps")
	return err
}

// Search returns what the indexer offers for an episode. Indexers match
// loosely, so the caller checks the titles.
func (x Indexer) Search(ctx context.Context, episode release.Episode) ([]Listing, error) {
	listings, err := x.pages(ctx, url.Values{
		"t":      {"tvsearch"},
		"q":      {episode.Show.Query()},
		"season": {strconv.Itoa(episode.Season)},
		"ep":     {strconv.Itoa(episode.Number)},
	})
	if errors.Is(err, errUnsupported) {
		return x.pages(ctx, url.Values{"t": {"search"}, "q": {episode.Show.Query() + " " + episode.Code()}})
	}
	return listings, err
}

func (x Indexer) pages(ctx context.Context, query url.Values) (listings []Listing, err error) {
	query.Set("cat", categoryTV)
	query.Set("limit", strconv.Itoa(pageSize))
	for page := range maxPages {
		query.Set("offset", strconv.Itoa(page*pageSize))
		found, err := x.ask(ctx, query, "rss")
		if err != nil {
			return nil, err
		}
		for _, item := range found.Items {
			listing := item.listing()
			if x.Key != "" && strings.Contains(listing.Title, x.Key) {
				listing.Title = x.Redact(listing.Title)
			}
			listings = append(listings, listing)
		}
		if len(found.Items)+found.skipped != pageSize {
			break
		}
	}
	return listings, nil
}

// Fetch returns the torrent behind a listing. An error that is no
// *adapter.Wait says why the listing is of no use.
func (x Indexer) Fetch(ctx context.Context, listing Listing) (torrent.Torrent, error) {
	// A feed is written by strangers, so it may not send us to any other server.
	if !x.serves(listing.link) {
		if listing.magnet != "" {
			return torrent.ParseMagnet(listing.magnet)
		}
		return torrent.Torrent{}, errors.New("its link leads away from the indexer's own address")
	}
	reply, err := x.Do(ctx, service.Request{URL: listing.link})
	if wait, ok := errors.AsType[*adapter.Wait](err); ok && reply.Status != 0 {
		// The indexer is up, and the tracker behind it has refused or failed.
		return torrent.Torrent{}, &adapter.Wait{Reason: wait.Reason + " for the torrent's link", After: max(wait.After, deadLinkWait)}
	}
	switch location := reply.Header.Get("Location"); {
	case err != nil:
		return torrent.Torrent{}, err
	case reply.OK():
		return torrent.Parse(reply.Body)
	case isMagnet(location):
		return torrent.ParseMagnet(location)
	case listing.magnet != "":
		return torrent.ParseMagnet(listing.magnet)
	case location != "":
		return torrent.Torrent{}, errors.New("its link redirects elsewhere (in Prowlarr, turn off the indexer's Redirect setting)")
	}
	return torrent.Torrent{}, fmt.Errorf("its link answers HTTP %d", reply.Status)
}

func (x Indexer) serves(link string) bool {
	own, ownErr := url.Parse(x.URL)
	other, err := url.Parse(link)
	return ownErr == nil && err == nil && origin(own) == origin(other)
}

func origin(u *url.URL) string {
	standardPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), standardPort)
}

func isMagnet(link string) bool { return strings.HasPrefix(strings.ToLower(link), "magnet:") }
