package qbittorrent

import (
	"context"
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/ancientos/ancient/adapters/chen/internal/service"
	"github.com/ancientos/ancient/adapters/chen/internal/torrent"
)

// ErrNotAdded is qBittorrent's one answer to a duplicate and to an invalid torrent.
var ErrNotAdded = errors.New("qBittorrent refused the torrent")

// Transfer is a torrent in qBittorrent.
type Transfer struct {
	// ID is the infohash, or for a hybrid torrent a part of its v2 hash.
	ID       string  `json:"hash"`
	HashV1   string  `json:"infohash_v1"`
	State    string  `json:"state"`
	Progress float64 `json:"progress"`
	SavePath string  `json:"save_path"`
	TagList  string  `json:"tags"`
	Ratio    float64 `json:"ratio"`
	// Speed is in bytes a second; the times are in seconds, CompletedAt since 1970.
	Speed       int64 `json:"dlspeed"`
	ActiveTime  int64 `json:"time_active"`
	SeedingTime int64 `json:"seeding_time"`
	CompletedAt int64 `json:"completion_on"`
}

// File is one file of a transfer.
type File struct {
	Name     string  `json:"name"`
	Size     int64   `json:"size"`
	Progress float64 `json:"progress"`
}

// Tags returns the transfer's tags.
func (t *Transfer) Tags() []string {
	tags := strings.Split(t.TagList, ",")
	for i := range tags {
		tags[i] = strings.TrimSpace(tags[i])
	}
	return tags
}

// Complete reports whether the payload is whole and at rest. Progress alone
// does not say: it is also 1 at the end of a check and during a move.
func (t *Transfer) Complete() bool {
	return t.Progress == 1 && t.in("uploading", "stalledUP", "queuedUP", "forcedUP", "pausedUP", "stoppedUP")
}

// Reached reports whether the ratio is at least this. qBittorrent gives -1 for a very high one.
func (t *Transfer) Reached(ratio float64) bool { return t.Ratio >= ratio || t.Ratio < 0 }

// Stopped reports whether the transfer neither downloads nor seeds.
func (t *Transfer) Stopped() bool { return t.in("pausedUP", "pausedDL", "stoppedUP", "stoppedDL") }

// Preparing reports whether it is too early to tell if the transfer will run.
func (t *Transfer) Preparing() bool { return t.in("metaDL", "forcedMetaDL", "checkingResumeData") }

// Failed reports whether the transfer needs a person's attention.
func (t *Transfer) Failed() bool { return t.in("error", "missingFiles") }

func (t *Transfer) in(states ...string) bool { return slices.Contains(states, t.State) }

// Find returns the transfer with that v1 infohash, or nil. A hybrid torrent has
// another ID, so it is sought among those with the tag, and then among all.
func (c *Client) Find(ctx context.Context, hash, tag string) (*Transfer, error) {
	if err := checkID(hash); err != nil {
		return nil, err
	}
	for _, filter := range []url.Values{{"hashes": {hash}}, {"tag": {tag}}, nil} {
		var transfers []*Transfer
		if err := c.get(ctx, "torrents/info", filter, &transfers); err != nil {
			return nil, err
		}
		for _, t := range transfers {
			if t != nil && (strings.EqualFold(t.ID, hash) || strings.EqualFold(t.HashV1, hash)) {
				return t, checkID(t.ID)
			}
		}
	}
	return nil, nil
}

// checkID keeps "" and "all", which both mean every torrent, out of requests.
func checkID(id string) error {
	if len(id) != 40 || torrent.ParseHash(id) == "" {
		return fmt.Errorf("%q is not an infohash", id)
	}
	return nil
}

// Files returns a transfer's files: none until a magnet has its metadata.
func (c *Client) Files(ctx context.Context, t *Transfer) ([]File, error) {
	var files []File
	err := c.get(ctx, "torrents/files", url.Values{"hash": {t.ID}}, &files)
	return files, err
}

// Addition is a torrent and how to add it.
type Addition struct {
	torrent.Torrent
	SavePath, Category, Tag string
}

// Add submits a torrent, which is listed a moment later. A magnet stops once it
// has its file list, from qBittorrent 4.5 on.
func (c *Client) Add(ctx context.Context, a Addition) error {
	fields := map[string]string{
		"savepath": a.SavePath, "tags": a.Tag, "category": a.Category,
		"autoTMM": "false", "useDownloadPath": "false", "contentLayout": "Original",
		"paused": "false", "stopped": "false", "stopCondition": "None",
		// qBittorrent's own share limits could remove the torrent and its files before the video is in the library.
		"ratioLimit": "-1", "seedingTimeLimit": "-1", "inactiveSeedingTimeLimit": "-1",
	}
	if a.Magnet != "" {
		fields["urls"], fields["stopCondition"] = a.Magnet, "MetadataReceived"
	}
	// Writing to memory cannot fail.
	var body strings.Builder
	parts := multipart.NewWriter(&body)
	for name, value := range fields {
		if value != "" {
			_ = parts.WriteField(name, value)
		}
	}
	if a.Metainfo != nil {
		file, _ := parts.CreateFormFile("torrents", a.Hash+".torrent")
		_, _ = file.Write(a.Metainfo)
	}
	_ = parts.Close()

	reply, err := c.send(ctx, service.Request{
		URL: c.endpoint("torrents/add", nil), ContentType: parts.FormDataContentType(), Body: body.String(),
	})
	switch {
	case err != nil:
		return err
	case failed(reply) || reply.Status == http.StatusConflict || reply.Status == http.StatusUnsupportedMediaType:
		return ErrNotAdded
	case !reply.OK():
		return c.refused(reply)
	}
	return nil
}

// Tag adds a tag to a transfer.
func (c *Client) Tag(ctx context.Context, t *Transfer, tag string) error {
	return c.post(ctx, "torrents/addTags", url.Values{"hashes": {t.ID}, "tags": {tag}})
}

// Start asks for a transfer to run. Success says nothing: read its state back.
func (c *Client) Start(ctx context.Context, t *Transfer) error {
	return c.command(ctx, t, "start", "resume")
}

// Stop asks for a transfer to stop. Success says nothing: read its state back.
func (c *Client) Stop(ctx context.Context, t *Transfer) error {
	return c.command(ctx, t, "stop", "pause")
}

func (c *Client) command(ctx context.Context, t *Transfer, verb, olderVerb string) error {
	version, err := c.version(ctx)
	if err != nil {
		return err
	}
	if semver.Compare(version, stopAPI) < 0 {
		verb = olderVerb
	}
	return c.post(ctx, "torrents/"+verb, url.Values{"hashes": {t.ID}})
}
