package torznab

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ancientos/ancient/adapters/chen/internal/service"
	"github.com/ancientos/ancient/adapters/chen/internal/torrent"
	"github.com/ancientos/ancient/host/adapter"
)

// errUnsupported marks the refusal of a kind of search.
var errUnsupported = errors.New("the indexer does not offer that search")

// Listing is one search result. Its links hold the API key and stay in this package.
type Listing struct {
	Title string
	// Size, Hash and the minimums are zero when the indexer does not state them.
	Size            int64
	Hash            string
	MinimumRatio    float64
	MinimumSeedTime time.Duration
	// Seeders is -1 when the indexer does not say.
	Seeders int

	link, magnet string
}

type item struct {
	Title     string `xml:"title"`
	Link      string `xml:"link"`
	Size      string `xml:"size"`
	Enclosure struct {
		URL    string `xml:"url,attr"`
		Length string `xml:"length,attr"`
	} `xml:"enclosure"`
	Attributes []struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	} `xml:"attr"`
}

// ask goes by the root element, because Jackett sends its errors with HTTP 200.
func (x Indexer) ask(ctx context.Context, query url.Values, root string) (document, error) {
	query.Set("apikey", x.Key)
	reply, err := x.Do(ctx, service.Request{URL: x.Address("", query)})
	if err != nil {
		return document{}, err
	}
	found := readDocument(reply.Body)
	switch {
	case found.XMLName.Local == "error":
		return document{}, x.explain(found)
	case !reply.OK():
		return document{}, x.Refused(reply, "api_key")
	case found.XMLName.Local != root:
		return document{}, x.WrongAPI()
	}
	return found, nil
}

func (x Indexer) explain(failure document) error {
	description := x.Redact(failure.Description)
	switch code := failure.Code; {
	case code >= 100 && code < 200:
		return x.Misconfigured("api_key", "refuses the key: %.200s", description)
	case code >= 201 && code <= 203:
		return unsupported{x.Misconfigured("url", "refuses the search: %.200s", description)}
	case code == 500 || code == 501 || code == 900:
		// A request limit, or a failure of the tracker behind the indexer.
		return &adapter.Wait{Reason: x.String() + " reports error " + strconv.Itoa(code), After: time.Minute}
	}
	return x.Misconfigured("url", "reports error %d: %.200s", failure.Code, description)
}

type unsupported struct{ error }

func (u unsupported) Unwrap() []error { return []error{u.error, errUnsupported} }

func (i item) listing() Listing {
	listing := Listing{
		Title:           strings.TrimSpace(i.Title),
		Size:            int64(amount(cmp.Or(i.Size, i.attribute("size"), i.Enclosure.Length), 1<<50)),
		Hash:            torrent.ParseHash(i.attribute("infohash")),
		MinimumRatio:    amount(i.attribute("minimumratio"), 1000),
		MinimumSeedTime: time.Duration(amount(i.attribute("minimumseedtime"), 1e9)) * time.Second,
		Seeders:         -1,
	}
	if seeders, err := strconv.Atoi(i.attribute("seeders")); err == nil {
		listing.Seeders = seeders
	}
	for _, link := range []string{i.attribute("magneturl"), i.Link, i.Enclosure.URL} {
		if link = strings.TrimSpace(link); isMagnet(link) {
			listing.magnet = link
		} else if link != "" {
			listing.link = link
		}
	}
	return listing
}

func (i item) attribute(name string) string {
	for _, attribute := range i.Attributes {
		if strings.EqualFold(attribute.Name, name) {
			return strings.TrimSpace(attribute.Value)
		}
	}
	return ""
}

// amount reads a number up to limit, or else 0. Jackett may write a decimal comma.
func amount(text string, limit float64) float64 {
	n, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
	if err == nil && n > 0 {
		return min(n, limit)
	}
	return 0
}
