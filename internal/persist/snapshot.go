package persist

import (
	"context"
	"errors"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// purpose is why a snapshot is taken. They are all the same on the disk, but not to INFO, or to each other.
type purpose string

const (
	forNothing        purpose = ""
	forSave           purpose = "save"
	forBackgroundSave purpose = "background save"
	forRewrite        purpose = "rewrite"
	forCompaction     purpose = "compaction"
	// forJournal is the snapshot that a journal which is turned on follows.
	forJournal purpose = "start of the journal"
)

// isCompaction picks the snapshot that gives way to any that is asked for, which compacts as well.
func (p purpose) isCompaction() bool { return p == forCompaction }

func (p purpose) isRewrite() bool { return p == forRewrite || p == forCompaction || p == forJournal }

// auxPosition names a snapshot's field that holds its position in the journal.
const auxPosition = "sorrel-position"

// snapshots is the part of the state that concerns them.
type snapshots struct {
	saveAsked, rewriteAsked bool
	// queued counts the callers who wait for Store.work, and so go before the next automatic snapshot.
	queued        int
	running       purpose
	runningSince  time.Time
	cancelRunning context.CancelFunc

	snapshotPosition, snapshotBytes int64
	runs                            int // in the journal, at the start
	// savedChanges is the engine's count of changes at the last snapshot.
	savedChanges int64
	lastSave     time.Time
	lastFailed   bool

	saves, saveFailures, rewrites, rewriteFailures int64
	lastSaveTook, lastRewriteTook                  time.Duration
}

type snapshotRequest struct {
	purpose purpose
	// atStart, if it is set, is called at the snapshot's instant.
	atStart func(*engine.Tx)
	// spareDump leaves a file of the user's under dbfilename, because it has just been loaded.
	spareDump bool
}

// snapshotFile is one that has been written.
type snapshotFile struct {
	image.Info
	number            uint64
	position, changes int64
}

// snapshot saves the data, gives up the journal before it, and replaces the dump. It needs Store.work.
func (s *Store) snapshot(r snapshotRequest) error {
	parent := s.ctx
	if r.purpose == forSave {
		parent = context.WithoutCancel(parent) // it may be the last
	}
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	began := time.Now()
	s.change(func() {
		s.running, s.runningSince, s.cancelRunning = r.purpose, began, cancel
		s.rewriteAsked = s.rewriteAsked && r.purpose != forRewrite
		if s.saveAsked || s.rewriteAsked || s.queued > 0 {
			s.interruptIf(forCompaction)
		}
	})
	file, err := s.writeSnapshot(ctx, r)
	if err == nil {
		err = s.publish(file, r)
	}
	took, interrupted := time.Since(began), ctx.Err() != nil
	s.restUntil = RestUntil(took, err != nil)
	switch {
	case err == nil:
		s.Logger.Info("Took a snapshot", "for", r.purpose, "keys", file.Keys, "bytes", file.Bytes, "took", took.Round(time.Millisecond))
	case !interrupted:
		s.Logger.Error("Cannot take a snapshot", "for", r.purpose, "error", err)
	}
	s.change(func() {
		s.running, s.saveAsked = forNothing, s.saveAsked && r.purpose != forBackgroundSave
		if !interrupted {
			s.count(r.purpose, took, err)
		}
		if !interrupted && err == nil {
			s.savedChanges, s.lastSave = file.changes, s.Engine.Now()
		}
	})
	return err
}

func (s *snapshots) count(p purpose, took time.Duration, err error) {
	failures := &s.saveFailures
	if p.isRewrite() {
		s.rewrites, s.lastRewriteTook, failures = s.rewrites+1, took, &s.rewriteFailures
	} else {
		s.saves, s.lastSaveTook = s.saves+1, took
	}
	if s.lastFailed = err != nil; !s.lastFailed {
		s.saveFailures, s.rewriteFailures = 0, 0
	} else if p != forSave { // whose caller hears of it
		*failures++
	}
}

// writeSnapshot makes a durable file that the manifest does not yet name, or none.
func (s *Store) writeSnapshot(ctx context.Context, r snapshotRequest) (file snapshotFile, err error) {
	if err := errors.Join(ctx.Err(), s.dir.create()); err != nil {
		return file, err
	}
	s.dir.lastSnapshot++
	file.number = s.dir.lastSnapshot
	path := s.dir.join(snapshotName(file.number))
	f, err := s.dir.files.Create(path)
	if err != nil {
		return file, err
	}
	if err = s.fill(ctx, f, &file, r); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = s.dir.files.SyncDir(filepath.Dir(path))
	}
	// The journal must reach the snapshot, or it could not go on from there.
	if err == nil && s.journal != nil {
		err = s.journal.Sync(file.position)
	}
	if err != nil {
		_ = s.dir.files.Remove(path) // the first error is the one to report
	}
	return file, err
}

func (s *Store) fill(ctx context.Context, f vfs.File, file *snapshotFile, r snapshotRequest) (err error) {
	v := s.settings.Load()
	w := image.NewWriter(&vfs.Paced{File: f}, image.WriterOptions{
		Lanes: s.Engine.Lanes(), Compress: v.RDBCompression, KeepIdle: strings.HasSuffix(v.MaxMemoryPolicy, "-lru"),
	})
	var facts image.Facts
	err = s.Engine.Snapshot(ctx, w, func(tx *engine.Tx) {
		if file.position = s.end; s.journal != nil {
			file.position = s.journal.End()
		}
		file.changes, facts.Libraries, facts.Import = s.Engine.Counters().Changes, s.Host.Libraries(), s.Host.ImportState()
		if r.atStart != nil {
			r.atStart(tx)
		}
		if r.purpose == forBackgroundSave {
			s.change(func() { s.saveAsked = false })
		}
	})
	if err != nil {
		w.Abort()
		return err
	}
	facts.Aux = map[string]string{
		auxPosition: strconv.FormatInt(file.position, 10), "ctime": strconv.FormatInt(s.Engine.Now().Unix(), 10),
	}
	file.Info, err = w.Finish(facts)
	return err
}

// publish makes a snapshot the one that counts.
func (s *Store) publish(file snapshotFile, r snapshotRequest) error {
	name := s.settings.Load().DBFilename
	var spared *dump
	if r.spareDump {
		found, _, err := s.dir.findDump(name)
		if err != nil {
			return err
		} else if found != nil && !found.ours {
			spared = found
		}
	}
	if err := s.dir.recordSnapshot(file.number, file.position, spared); err != nil {
		return err
	}
	s.change(func() {
		s.snapshotPosition, s.snapshotBytes, s.runs = file.position, file.Bytes, 0
		s.ahead = s.ahead && s.journal == nil
	})
	s.dir.sweepSnapshots()
	if s.journal == nil {
		s.dir.sweepSegments()
	} else if err := s.journal.Trim(file.position); err != nil {
		return err
	}
	if spared != nil {
		return nil
	}
	keptAs, err := s.dir.export(name)
	if keptAs != "" {
		s.Logger.Warn("Moved a file that Sorrel did not write, to make way for the snapshot", "from", s.dir.dumpPath(name), "to", keptAs)
	}
	return err
}
