package group

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// snapshots takes a node's snapshots, one at a time. The applier starts each, since only it knows what memory is as of.
type snapshots struct {
	node *Node

	mu sync.Mutex
	// next is the one that has been asked for, and running the one that is being taken. Either may be nil.
	next, running *snapshotJob
	restUntil     time.Time
	lastSave      time.Time
	lastTook      time.Duration
	savedChanges  int64
	count         int64
	failures      int64 // in a row
}

type snapshotJob struct {
	began  time.Time
	cancel context.CancelFunc
	// fixed is closed at the snapshot's instant, or when it is clear that there will be none. err comes before done.
	fixed, done chan struct{}
	err         error
}

// snapshotFile is one that has been written.
type snapshotFile struct {
	image.Info
	number, index uint64
}

func (s *snapshots) init(n *Node) { s.node, s.lastSave, s.lastTook = n, n.engine.Now(), -1 }

func newSnapshotJob() *snapshotJob {
	return &snapshotJob{fixed: make(chan struct{}), done: make(chan struct{})}
}

// ask returns a snapshot whose instant is yet to come.
func (s *snapshots) ask() *snapshotJob {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = newSnapshotJob()
	}
	s.node.wakeApplier.Ring()
	return s.next
}

// askForNewcomer is ask for a caller who asks again and again, until there is one that will do.
func (s *snapshots) askForNewcomer() {
	s.mu.Lock()
	idle := s.running == nil && (s.failures == 0 || time.Now().After(s.restUntil))
	if s.mu.Unlock(); idle {
		s.ask()
	}
}

func (s *snapshots) compactionIsDue() bool {
	v, l, rested := s.node.options.Config.Current(), s.node.log, time.Now().After(s.restUntil)
	if s.failures > 0 && !rested {
		return false
	}
	m := l.dir.current()
	files := persist.Footprint{SnapshotBytes: m.Snapshot.Bytes, JournalBytes: l.bytesSinceSnapshot(), Runs: len(m.Journal)}
	return files.NeedsCompaction(v, rested && !s.node.instance.PutsOffCompaction())
}

// startIfDue returns after the instant of any snapshot that it starts. Memory is as of an index, unless there is a reign.
func (s *snapshots) startIfDue(index uint64, r *reign) {
	s.mu.Lock()
	if s.running != nil || s.next == nil && !s.compactionIsDue() {
		s.mu.Unlock()
		return
	}
	job := s.next
	if job == nil {
		job = newSnapshotJob()
	}
	ctx, cancel := context.WithCancel(s.node.ctx)
	job.began, job.cancel, s.next, s.running = time.Now(), cancel, nil, job
	s.mu.Unlock()
	s.node.running.Go(func() {
		defer cancel()
		s.take(ctx, job, index, r)
	})
	<-job.fixed
}

func (s *snapshots) take(ctx context.Context, job *snapshotJob, index uint64, r *reign) {
	n, fix := s.node, sync.OnceFunc(func() { close(job.fixed) })
	var mark <-chan uint64
	var changes int64
	file, err := s.write(ctx, func(*engine.Tx) {
		if changes = n.engine.Counters().Changes; r != nil {
			mark = r.mark()
		}
		fix()
	}, func() (uint64, error) {
		if r != nil {
			return r.await(ctx, mark)
		}
		return index, nil
	})
	if fix(); err == nil {
		err = n.log.compact(file.number, file.index, file.Bytes)
	}
	if err == nil {
		err = n.log.export()
	}

	took := time.Since(job.began)
	s.mu.Lock()
	switch s.restUntil = persist.RestUntil(took, false); {
	case err == nil:
		n.logger.Info("Took a snapshot", "keys", file.Keys, "bytes", file.Bytes, "index", file.index, "took", took.Round(time.Millisecond))
		s.count, s.failures, s.lastSave, s.lastTook, s.savedChanges = s.count+1, 0, n.engine.Now(), took, changes
	case ctx.Err() == nil && !errors.Is(err, errDeposed) && !errors.Is(err, errOvertaken):
		n.logger.Error("Cannot take a snapshot", "error", err)
		s.failures, s.restUntil = s.failures+1, persist.RestUntil(took, true)
	}
	s.running, job.err = nil, err
	s.mu.Unlock()
	close(job.done)
	n.wakeApplier.Ring()
}

// write saves the data. committed is called afterwards, and returns the index that the instant has turned out to be.
func (s *snapshots) write(ctx context.Context, atInstant func(*engine.Tx), committed func() (uint64, error)) (file snapshotFile, err error) {
	n := s.node
	file.number, err = n.dir.writeSnapshot(func(f vfs.File) error {
		w := image.NewWriter(&vfs.Paced{File: f}, image.WriterOptions{Lanes: n.engine.Lanes(), Compress: n.options.Config.Current().RDBCompression})
		facts := image.Facts{Aux: map[string]string{}}
		err := n.engine.Snapshot(ctx, w, func(tx *engine.Tx) {
			facts.Libraries, facts.Import = n.instance.Libraries(), n.instance.ImportState()
			if n.Record(SlotsRecord).Version != 0 {
				facts.Aux[slot.SnapshotField] = n.instance.ServedSlots().String()
			}
			atInstant(tx)
		})
		if err == nil {
			file.index, err = committed()
		}
		if err != nil {
			w.Abort()
			return err
		}
		facts.Aux[auxIndex], facts.Aux["ctime"] = strconv.FormatUint(file.index, 10), strconv.FormatInt(n.engine.Now().Unix(), 10)
		file.Info, err = w.Finish(facts)
		return err
	})
	return file, err
}

// interrupt gives up the snapshot that is being taken, and waits for its end.
func (s *snapshots) interrupt() {
	s.mu.Lock()
	job := s.running
	if s.mu.Unlock(); job != nil {
		job.cancel()
		<-job.done
	}
}
