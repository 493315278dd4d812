package persist

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/journal"
	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// progressInterval is how often the log tells of a load.
const progressInterval = 2 * time.Second

// recoverData takes an empty engine to where it can serve, at a start or a reload. After an error it has part of the data.
func (s *Store) recoverData() error {
	fromRedis, err := s.load()
	if err == nil {
		err = s.checkDatabases()
	}
	// A journal cannot follow Redis's files. Without one, each start loads those until the first snapshot.
	if err == nil && fromRedis && s.settings.Load().AppendOnly {
		err = s.snapshot(snapshotRequest{purpose: forJournal, spareDump: true})
	}
	if err != nil {
		return err
	}
	changes := s.Engine.Counters().Changes
	s.change(func() { s.loaded, s.ahead, s.savedChanges = true, false, changes })
	s.reconcile()
	return nil
}

// load fills an empty engine with what the disk has. It writes nothing.
func (s *Store) load() (fromRedis bool, err error) {
	defer s.logProgress()()
	if m := s.dir.current(); !m.blank() {
		return false, s.loadOwn(m)
	}
	return s.moveIn()
}

func (s *Store) loadOwn(m manifest) error {
	began := time.Now()
	s.progress.begin(m.journal.Estimate(s.dir.files, s.dir.path, m.position))
	info, err := s.loadSnapshot(m, nil)
	if err != nil {
		return err
	}
	reading, err := s.replay(m, func(err error) error { return err })
	if err != nil {
		return err
	}
	if reading.DroppedBytes > 0 {
		s.Logger.Warn("Dropped the torn end of the journal, which a crash left unsynced", "bytes", reading.DroppedBytes)
	} else if reading.Unclean {
		s.Logger.Warn("The last stop was not clean. The journal is read up to its last whole write", "position", reading.Furthest)
	}
	s.dir.noteStopped(reading.Layout)
	s.end = max(s.end, reading.Furthest)
	s.change(func() { s.snapshotPosition, s.snapshotBytes, s.runs = m.position, info.Bytes, len(reading.Layout) })
	s.Logger.Info("Loaded the data", "snapshot-keys", info.Keys, "journal-writes", reading.Frames, "took", time.Since(began).Round(time.Millisecond))
	return nil
}

func (s *Store) logProgress() (stop func()) {
	ticker, stopped := time.NewTicker(progressInterval), make(chan struct{})
	var logging sync.WaitGroup
	logging.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				status := s.Status()
				s.Logger.Info("Loading the data", "bytes", status.LoadedBytes, "of", status.TotalBytes)
			}
		}
	})
	return func() {
		ticker.Stop()
		close(stopped)
		logging.Wait()
	}
}

func (s *Store) loadOptions(skipped func(*rdb.Error)) image.LoadOptions {
	return image.LoadOptions{
		Limits: rdb.LimitsOf(s.settings.Load()), Workers: s.Cores, Skipped: skipped,
		Progress: func(bytes int64, keys int) {
			s.progress.done.Store(bytes)
			s.progress.keys.Store(int64(keys))
		},
	}
}

// loadFile loads an RDB file, with its libraries.
func (s *Store) loadFile(path string, skipped func(*rdb.Error)) (info image.Info, err error) {
	err = vfs.WithFile(s.dir.files, path, func(f vfs.File, size int64) error {
		info, err = s.loadImage(f, size, skipped)
		return err
	})
	return info, err
}

func (s *Store) loadImage(file io.ReaderAt, size int64, skipped func(*rdb.Error)) (image.Info, error) {
	s.progress.total.Add(size)
	info, err := image.Load(s.ctx, s.Engine, file, size, s.loadOptions(skipped))
	if err != nil {
		return info, err
	}
	s.progress.keys.Store(int64(info.Keys))
	replayer := s.Host.NewReplayer()
	defer replayer.Pause()
	return info, errors.Join(replayer.Libraries(info.Libraries...), replayer.ImportState(info.Aux[image.ImportField]))
}

func (s *Store) loadSnapshot(m manifest, skipped func(*rdb.Error)) (info image.Info, err error) {
	if m.snapshot == 0 {
		return info, nil
	}
	path := s.dir.join(snapshotName(m.snapshot))
	info, err = s.loadFile(path, skipped)
	return info, judgeSnapshot(path, m, info, err)
}

func judgeSnapshot(path string, m manifest, info image.Info, err error) error {
	return JudgeSnapshot(path, err, info.Aux[auxPosition] == strconv.FormatInt(m.position, 10))
}

// JudgeSnapshot words the outcome of reading a manifest's snapshot. fits says that it is at the manifest's position.
func JudgeSnapshot(path string, err error, fits bool) error {
	_, unreadable := errors.AsType[*fs.PathError](err)
	_, unsupported := errors.AsType[rdb.Unsupported](err)
	switch bad, damaged := errors.AsType[*rdb.Error](err); {
	case errors.Is(err, fs.ErrNotExist):
		return &journal.Damage{File: path, Problem: "the file is missing"}
	case damaged && !unreadable && !unsupported:
		return &journal.Damage{File: path, Offset: bad.Offset, Problem: bad.Err.Error()}
	case err != nil:
		return fmt.Errorf("loading %s: %w", path, err)
	case !fits:
		return &journal.Damage{File: path, Problem: "it is not the snapshot that the journal follows"}
	}
	return nil
}
