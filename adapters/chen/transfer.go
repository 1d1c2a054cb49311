package chen

import (
	"context"
	"slices"
	"strings"

	"github.com/ancientos/ancient/adapters/chen/internal/qbittorrent"
	"github.com/ancientos/ancient/adapters/chen/internal/torrent"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// tagPrefix and an action's id mark a torrent as that action's.
const tagPrefix = "ancient-"

func (j job) tag() string { return tagPrefix + j.Action }

// transfer is a torrent that Chen added to qBittorrent.
type transfer struct {
	*qbittorrent.Transfer
	// ours is set if it is this action's, and not just an earlier one's.
	ours bool
	// contents is empty until a magnet has its file list.
	contents torrent.Contents
	// finished is set when qBittorrent says that the torrent and its video are whole.
	finished bool
}

func (t *transfer) listsFiles() bool { return len(t.contents.Files) > 0 }

// find returns the torrent with that infohash, or nil. It is the only way to a
// torrent, and gives none that Chen did not add.
func (j job) find(ctx context.Context, hash string) (*transfer, error) {
	found, err := j.downloader.Find(ctx, hash, j.tag())
	if err != nil || found == nil {
		return nil, err
	}
	if !slices.ContainsFunc(found.Tags(), func(tag string) bool { return strings.HasPrefix(tag, tagPrefix+"act_") }) {
		return nil, adapter.Lacks(card.NeedsTarget, "qBittorrent has the torrent %s without Chen's tag, so Chen leaves it alone", hash).
			Remedy("Use that download yourself, remove it from qBittorrent, or choose another: %s", j.askFor(max(j.candidate, 1)+1))
	}
	files, err := j.downloader.Files(ctx, found)
	if err != nil {
		return nil, err
	}
	t := &transfer{Transfer: found, ours: slices.Contains(found.Tags(), j.tag())}
	listed := make([]torrent.File, len(files))
	for i, file := range files {
		listed[i] = torrent.File{Name: file.Name, Size: file.Size}
	}
	t.contents = torrent.Examine(listed, j.episode)
	if i := slices.Index(listed, t.contents.Video); i >= 0 {
		t.finished = found.Complete() && files[i].Progress == 1
	}
	return t, nil
}

// own returns this action's torrent, or nil.
func (j job) own(ctx context.Context) (*transfer, error) {
	t, err := j.find(ctx, j.Step.Fact(factHash))
	if t == nil || !t.ours {
		return nil, err
	}
	return t, nil
}

// earlierDownload returns factEarlier for a torrent that this action has yet to add.
func (j job) earlierDownload(ctx context.Context, hash string) (string, error) {
	t, err := j.find(ctx, hash)
	if t == nil {
		return "", err
	}
	return "Chen added this torrent for another request; this job carries on with it", nil
}
