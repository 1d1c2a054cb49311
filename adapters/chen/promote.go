package chen

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ancientos/ancient/adapters/chen/internal/library"
	"github.com/ancientos/ancient/adapters/chen/internal/release"
	"github.com/ancientos/ancient/adapters/chen/internal/service"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

// appearTimeout is how long a finished file may take to appear under its name.
const appearTimeout = 30 * time.Second

// promote is the second step: the video enters the library.
type promote struct{ job }

// place finds where the episode belongs. A new show is named as the operator typed
// it, or as the release does if that was all in lower case.
func (j job) place(title string) (library.Place, error) {
	episode := j.episode
	released, _ := release.Parse(title)
	typed, name := episode.Show, episode.Show.Text
	if name == strings.ToLower(name) && typed.Year == "" && released.Show.Name != "" {
		name = released.Show.Name
	}
	if typed.Year == "" && released.Show.Year != "" {
		name += " (" + released.Show.Year + ")"
	}
	episode.Show = release.ParseShow(name)
	return j.library.Place(episode)
}

// inLibrary turns the destination fact back into a path within the library.
func (j job) inLibrary(destination string) (name string, ok bool) {
	return service.Folder(filepath.Clean(j.settings.Library)).Within(destination)
}

func (p promote) recheck(ctx context.Context) (adapter.Step, error) {
	if p.Ahead {
		return p.step(ctx, p.inherited(factVideo), nil)
	}
	source, t, err := p.source(ctx)
	if err != nil {
		return adapter.Step{}, err
	}
	defer source.Close()
	return p.step(ctx, p.video(t), source)
}

// video returns the value of factVideo from qBittorrent's list, as the download step did.
func (p promote) video(t *transfer) string {
	if p.Step.Fact(factVideo) == unknownVideo && len(t.contents.Concerns) == 0 {
		return unknownVideo
	}
	return videoOf(t.contents)
}

// step plans the promotion. source is nil before the download has finished.
func (p promote) step(ctx context.Context, video string, source *library.Source) (adapter.Step, error) {
	title, hash := p.inherited(factRelease), p.inherited(factHash)
	place, err := p.place(title)
	if err != nil {
		return adapter.Step{}, err
	}
	var others []string
	for _, name := range place.Copies {
		held := library.Other
		// What an interrupted attempt has put in place is not another copy.
		if source != nil && strings.HasPrefix(name, place.Stem(p.episode)) {
			if held, err = p.library.Holding(ctx, name, source); err != nil {
				return adapter.Step{}, err
			}
		}
		if held == library.Other {
			others = append(others, name)
		}
	}
	name, warning := place.Stem(p.episode), ""
	if len(others) > 0 {
		name += fmt.Sprintf(" - %.8s", hash) // both servers read this as another version
	}
	if cut := strings.LastIndex(video, " ("); cut >= 0 {
		name += release.Extension(video[:cut])
	} else {
		name += unknownExtension
	}
	if slices.Contains(others, name) && source != nil {
		return adapter.Step{}, p.occupied(name)
	}
	if source != nil && source.IsProgram() {
		warning = "the video is an executable under another name"
	}
	destination := p.library.Path(name)
	return adapter.Step{
		Op:      opPromote,
		Summary: "Put the video in the library as " + name,
		Facts: facts(factWarning, warning, factDestination, destination, factCopies, p.paths(others),
			factMethod, p.settings.method(), factVideo, video, factRelease, title, factHash, hash),
		Effects:    facts(factDestination, destination),
		Targets:    []string{"file " + destination},
		Undo:       "Delete that file. Nothing is overwritten, and the download stays as it is.",
		Deadline:   day,
		Repeatable: true,
	}, nil
}

func (p promote) occupied(name string) error {
	return adapter.Lacks(card.NeedsTarget, "something else is at %s", p.library.Path(name)).
		Remedy("Move it away and ask again: the download is kept.")
}

// source opens the video, once qBittorrent confirms that it is complete.
func (p promote) source(ctx context.Context) (*library.Source, *transfer, error) {
	t, err := p.own(ctx)
	switch {
	case err != nil:
		return nil, nil, err
	case t == nil || t.Failed() || t.listsFiles() && t.contents.Video.Name == "":
		return nil, nil, adapter.Lacks(card.NeedsTarget, "qBittorrent no longer has the downloaded video").
			Remedy("Repair or remove the torrent in qBittorrent, then ask for the episode again.")
	case !t.finished:
		return nil, nil, &adapter.Wait{Reason: t.activity(), After: 2 * time.Second}
	}
	folder, inside := p.downloads.Within(t.SavePath)
	if !inside {
		return nil, nil, p.downloader.Misconfigured("downloads", "keeps the torrent in %s, outside %s", t.SavePath, p.downloads)
	}
	source, err := library.OpenSource(p.settings.Downloads, path.Join(folder, t.contents.Video.Name))
	if err == nil && source.Size() != t.contents.Video.Size {
		source.Close()
		err = fmt.Errorf("it has %d bytes, not %d", source.Size(), t.contents.Video.Size)
	}
	switch {
	case err == nil:
		return source, t, nil
	case time.Since(time.Unix(t.CompletedAt, 0)).Abs() < appearTimeout:
		return nil, nil, &adapter.Wait{Reason: "the finished video has yet to appear in " + p.settings.Downloads, After: time.Second}
	}
	return nil, nil, adapter.Lacks(card.NeedsTarget, "the video that qBittorrent saved in %s cannot be read in %s: %v", t.SavePath, p.settings.Downloads, err).
		Remedy("Make downloads under [chen] and under [chen.qbittorrent] in ancient.toml name one folder, as each program sees it. Then ask again.")
}

// promotion is the approved step, applied to the finished download.
func (p promote) promotion(source *library.Source, t *transfer) (library.Promotion, error) {
	name, ok := p.inLibrary(p.Step.Fact(factDestination))
	if !ok || p.video(t) != p.Step.Fact(factVideo) {
		return library.Promotion{}, adapter.ErrDrift
	}
	if stem, unknown := strings.CutSuffix(name, unknownExtension); unknown {
		name = stem + release.Extension(t.contents.Video.Name)
	}
	method := p.Step.Fact(factMethod)
	return library.Promotion{
		Source: source, Name: name, Job: p.tag(), MayLink: method != byCopy, MayCopy: method != byLink,
		Progress: func(percent int) { p.Progress("copying "+rounded(source.Size()), percent) },
	}, nil
}

func (p promote) run(ctx context.Context) (string, error) {
	source, t, err := p.source(ctx)
	if err != nil {
		return "", err
	}
	defer source.Close()
	promotion, err := p.promotion(source, t)
	if err != nil {
		return "", err
	}
	held, err := p.library.Promote(ctx, promotion)
	switch {
	case errors.Is(err, adapter.ErrDrift):
		// A recheck can offer another name, unless the obstacle is not a file.
		if step, _ := p.step(ctx, p.video(t), source); slices.Equal(step.Facts, p.Step.Facts) {
			return "", p.occupied(promotion.Name)
		}
		return "", err
	case err != nil:
		return "", err
	case held == library.Linked:
		return "Hard-linked as " + p.library.Path(promotion.Name), nil
	}
	return "Copied to " + p.library.Path(promotion.Name), nil
}

func (p promote) observe(ctx context.Context) (adapter.Finding, error) {
	source, t, err := p.source(ctx)
	if err != nil {
		return adapter.Finding{}, err
	}
	defer source.Close()
	promotion, err := p.promotion(source, t)
	if err != nil {
		return adapter.Finding{Status: adapter.Drifted, Detail: "the video or the library is not as approved"}, nil
	}
	held, err := p.library.Holding(ctx, promotion.Name, source)
	switch {
	case err != nil:
		return adapter.Finding{}, err
	case held == library.Nothing || p.Recovering && p.library.Unfinished(promotion):
		return adapter.Finding{Status: adapter.Absent, Detail: "the video is not in the library"}, nil
	case held == library.Other:
		return adapter.Finding{Status: adapter.Drifted, Detail: "another file has the video's name"}, nil
	case held == library.Linked:
		return adapter.Finding{Status: adapter.Done, Detail: promotion.Name + " is the downloaded file"}, nil
	}
	return adapter.Finding{Status: adapter.Done, Detail: promotion.Name + " matches the download byte for byte"}, nil
}
