package chen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ancientos/ancient/adapters/chen/internal/qbittorrent"
	"github.com/ancientos/ancient/host/adapter"
	"github.com/ancientos/ancient/wasm/card"
)

const (
	downloadDeadline = 7 * day
	longestBackOff   = 6 * time.Hour
	// listingDelay is how long qBittorrent may take to list what it accepted.
	listingDelay = time.Minute
	// awaitingFiles is the progress of a magnet without its metadata.
	awaitingFiles = "waiting for peers to send the file list"
)

// download is the first step: qBittorrent fetches the approved torrent.
type download struct{ job }

func (d download) step(o offer, copies []string) adapter.Step {
	return adapter.Step{
		Op:      opDownload,
		Summary: "Download " + o.title + " with qBittorrent",
		Facts: append(facts(
			factWarning, o.warning, factRelease, o.title, factIndexer, o.indexer, factHash, o.hash,
			factSize, o.size, factFiles, o.files, factSavedIn, d.savePath(o.hash),
			factCategory, d.settings.QBittorrent.Category, factEarlier, o.earlier, factCopies, d.paths(copies),
		), o.choice...),
		Effects:    facts(factRelease, o.title, factHash, o.hash, factVideo, o.video, factRatio, o.ratio, factSeedTime, o.seedTime),
		Targets:    []string{"torrent " + o.hash},
		Undo:       "Remove the torrent in qBittorrent. Cancelling the job leaves it there.",
		Deadline:   downloadDeadline,
		Repeatable: true,
	}
}

// savePath is a folder of the torrent's own, so that it can overwrite no other download.
func (d download) savePath(hash string) string {
	return d.downloads.Join(fmt.Sprintf("%s%.12s", tagPrefix, hash))
}

func (d download) recheck(ctx context.Context) (adapter.Step, error) {
	if d.Ahead {
		return d.Step, nil
	}
	o, _, err := d.look(ctx)
	if err != nil {
		return adapter.Step{}, err
	}
	place, err := d.place(o.title)
	return d.step(o, place.Copies), err
}

// look returns the offer as it stands now, and the torrent if qBittorrent has it.
func (d download) look(ctx context.Context) (o offer, t *transfer, err error) {
	o = d.approvedOffer()
	if t, err = d.find(ctx, o.hash); err != nil {
		return o, nil, err
	}
	if t == nil {
		if o, err = d.refetch(ctx, o); err != nil {
			return o, nil, d.backOff(err)
		}
	} else if d.indexerWaits.Delete(d.Action); t.listsFiles() {
		o = d.holding(o, t.contents)
	}
	if t == nil || !t.ours {
		o.earlier, err = d.earlierDownload(ctx, o.hash)
	}
	return o, t, err
}

// backOff doubles the wait after each failure of the indexer. Prowlarr disables
// an indexer whose requests keep failing, also for its other users.
func (d download) backOff(err error) error {
	wait, ok := errors.AsType[*adapter.Wait](err)
	if !ok {
		return err
	}
	previous, _ := d.indexerWaits.Load(d.Action)
	after, _ := previous.(time.Duration)
	after = min(max(2*after, wait.After), longestBackOff)
	d.indexerWaits.Store(d.Action, after)
	return &adapter.Wait{Reason: wait.Reason + "; the next try is in " + shortDuration(after), After: after}
}

// differs reports whether an offer is other than the approved one.
func (d download) differs(o offer) bool {
	now, approved := d.step(o, nil), d.step(d.approvedOffer(), nil)
	return !slices.Equal(now.Facts, approved.Facts) || !slices.Equal(now.Effects, approved.Effects)
}

func (d download) run(ctx context.Context) (string, error) {
	o, t, err := d.look(ctx)
	switch {
	case err != nil:
		return "", err
	case d.differs(o):
		return "", adapter.ErrDrift
	case o.video == none:
		return "", adapter.Lacks(card.NeedsTarget, "%s has nothing to put in the library: %s", o.title, o.warning).
			Remedy("Remove it from qBittorrent if it is there, and choose another: %s", d.askFor(max(d.candidate, 1)+1))
	case t == nil:
		err = d.downloader.Add(ctx, qbittorrent.Addition{
			Torrent: o.torrent, SavePath: d.savePath(o.hash), Category: d.settings.QBittorrent.Category, Tag: d.tag(),
		})
		if errors.Is(err, qbittorrent.ErrNotAdded) {
			// It may be a duplicate of what this job added just before a crash.
			if t, _ = d.own(ctx); t != nil {
				err = nil
			}
		}
	case !t.ours:
		err = d.downloader.Tag(ctx, t.Transfer, d.tag())
	}
	if err != nil {
		// After an outage, the next attempt first sees whether the torrent arrived.
		return "", err
	}
	return d.startIfApproved(ctx)
}

// startIfApproved starts the download once qBittorrent shows the approved file list.
// It is a part of run, not of observe, because it starts or stops the torrent.
func (d download) startIfApproved(ctx context.Context) (string, error) {
	began := time.Now()
	// A magnet stops itself on getting its file list, a moment before its state says so.
	held := d.Step.Fact(factFiles) == unknownFiles
	for delay := 100 * time.Millisecond; ; delay = min(2*delay, max(time.Second, time.Since(began)/20), time.Minute) {
		t, err := d.own(ctx)
		switch {
		case err != nil:
		case t == nil:
			if time.Since(began) > listingDelay {
				return "", errors.New("qBittorrent accepted the torrent but does not list it")
			}
		case !t.listsFiles():
			d.Progress(awaitingFiles, 0)
		case d.differs(d.holding(d.approvedOffer(), t.contents)):
			if err = d.downloader.Stop(ctx, t.Transfer); err == nil {
				return "qBittorrent holds the torrent stopped, because its files are not as approved", nil
			}
		case (held || t.Stopped()) && !t.finished:
			err = d.downloader.Start(ctx, t.Transfer)
			held = held && err != nil
		case t.Preparing():
		default:
			return "qBittorrent has the torrent, tagged " + d.tag(), nil
		}
		if err != nil && !isTemporary(ctx, err) {
			// Not wrapped: an Unavailable would say that nothing was dispatched.
			return "", fmt.Errorf("the torrent was added, but %v", err)
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func (d download) observe(ctx context.Context) (adapter.Finding, error) {
	t, err := d.own(ctx)
	switch {
	case err != nil:
		return adapter.Finding{}, err
	case t == nil:
		return adapter.Finding{Status: adapter.Absent, Detail: "qBittorrent does not have the torrent"}, nil
	case t.listsFiles() && d.differs(d.holding(d.approvedOffer(), t.contents)):
		return adapter.Finding{Status: adapter.Drifted, Detail: "the torrent's files are not as approved"}, nil
	case t.finished:
		return adapter.Finding{Status: adapter.Done, Detail: "qBittorrent has all of " + t.contents.Video.String()}, nil
	case t.Failed():
		return adapter.Finding{Status: adapter.Absent, Detail: "qBittorrent reports " + t.State + " for the torrent; its log says why"}, nil
	case d.Recovering && (!t.listsFiles() || t.Stopped() && t.Progress == 0):
		return adapter.Finding{Status: adapter.Absent, Detail: "the torrent was added but not yet started"}, nil
	}
	return adapter.Finding{
		Status:  adapter.Underway,
		Detail:  t.activity(),
		Percent: min(int(100*t.Progress), 99),
		After:   pollInterval(t.ActiveTime, 30*time.Second),
	}, nil
}

// activity says what an unfinished torrent is doing.
func (t *transfer) activity() string {
	switch t.State {
	case "downloading", "forcedDL":
		return fmt.Sprintf("downloading %s at %s/s", rounded(t.contents.Size), rounded(t.Speed))
	case "metaDL", "forcedMetaDL":
		return awaitingFiles
	case "stalledDL":
		return "waiting for peers"
	case "queuedDL":
		return "queued in qBittorrent"
	case "pausedDL", "stoppedDL":
		return "stopped in qBittorrent: start it there, or cancel the job"
	case "checkingDL", "checkingUP", "checkingResumeData":
		return "qBittorrent is checking the files"
	case "moving":
		return "qBittorrent is moving the files"
	}
	return "qBittorrent has not finished the video (" + t.State + ")"
}
