package journal

import (
	"time"

	"github.com/sorreldb/sorrel/internal/vfs"
)

const (
	// prewriteBytes is small enough that a sync does not queue long behind one such write.
	prewriteBytes = 256 << 10
	// starvedRetry is how often a full disk is tried again.
	starvedRetry = 200 * time.Millisecond
)

// preparer keeps a segment ready ahead of the writer.
type preparer struct {
	journal *Journal
	next    uint64
	// unrecorded is ready but for a failed Record. The layout on the disk may name it all the same, so it stays.
	unrecorded *segment
}

func (p *preparer) run() {
	j := p.journal
	defer p.close()
	timer := time.NewTimer(tick)
	defer timer.Stop()
	for {
		select {
		case <-j.stopping:
			return
		case <-j.wakePreparer:
		case <-timer.C:
			j.removeStale()
		}
		if p.provide() {
			timer.Reset(tick)
		} else {
			timer.Reset(starvedRetry)
		}
	}
}

func (p *preparer) close() {
	if p.unrecorded != nil {
		_ = p.unrecorded.file.Close() // it holds nothing
	}
}

// provide adds a spare if one is needed, and reports whether all is well.
func (p *preparer) provide() bool {
	j := p.journal
	j.mu.Lock()
	needed := j.needsSpare()
	j.mu.Unlock()
	if !needed {
		return true
	}
	err := p.addSpare()
	if p.stopped() {
		return true
	}
	j.mu.Lock()
	changed := (err == nil) != (j.space.starved == nil)
	j.space.starved = err
	j.review()
	j.mu.Unlock()
	j.spareReady.Ring()
	if changed {
		j.options.Starved(err)
	}
	return err == nil
}

func (p *preparer) stopped() bool {
	select {
	case <-p.journal.stopping:
		return true
	default:
		return false
	}
}

// addSpare makes a segment durable, then has the layout name it, and only then lets the writer have it.
func (p *preparer) addSpare() (err error) {
	j := p.journal
	if p.unrecorded == nil {
		if p.unrecorded, err = p.prepare(); err != nil {
			return err
		}
	}
	j.recording.Lock()
	defer j.recording.Unlock()
	run := j.run
	run.Last = p.next
	if err := j.options.Record(j.earlier.with(run)); err != nil {
		return err
	}
	j.run = run
	j.mu.Lock()
	defer j.mu.Unlock()
	j.space.spares = append(j.space.spares, p.unrecorded)
	p.unrecorded, p.next = nil, p.next+1
	return nil
}

func (p *preparer) prepare() (*segment, error) {
	j := p.journal
	j.mu.Lock()
	size, reused := j.space.wantedBytes, (*segment)(nil)
	if last := len(j.space.free) - 1; last >= 0 {
		reused, j.space.free = j.space.free[last], j.space.free[:last]
		size = reused.size
	} else if j.space.starved != nil {
		size = j.options.MinSegmentBytes // so that each attempt is cheap
	}
	j.mu.Unlock()

	s, err := p.write(size, reused)
	if vfs.IsFull(err) && size > j.options.MinSegmentBytes {
		return p.write(j.options.MinSegmentBytes, nil)
	}
	return s, err
}

// write makes the next segment, from an obsolete one if it is given. After an error, neither is left.
func (p *preparer) write(size int64, reused *segment) (s *segment, err error) {
	j := p.journal
	files, path := j.options.Files, segmentPath(j.options.Dir, p.next)
	j.recording.Lock()
	s = &segment{segmentHeader: segmentHeader{p.next, j.run.Salt, size}}
	j.recording.Unlock()
	if reused == nil {
		s.file, err = files.Create(path)
	} else if err = files.Rename(segmentPath(j.options.Dir, reused.number), path); err == nil {
		s.file, err = files.Update(path)
		size = firstBatchOffset // the new header is enough to void the rest
	} else {
		j.remove(reused.number)
	}
	if err == nil {
		if err = p.fill(s, size); err == nil {
			return s, nil
		}
		_ = s.file.Close() // the first error is the one to report
	}
	j.remove(p.next)
	return nil, err
}

// fill writes a segment's header, and zeros up to an offset.
func (p *preparer) fill(s *segment, end int64) error {
	blocks := vfs.NewBlocks(int(min(end, prewriteBytes)))
	s.put(blocks)
	s.file.Direct(true)
	for offset := int64(0); offset < end; offset += prewriteBytes {
		if p.stopped() {
			return errClosed
		}
		if _, err := s.file.WriteAt(blocks[:min(end-offset, prewriteBytes)], offset); err != nil {
			return err
		}
		clear(blocks[:segmentHeaderBytes])
	}
	if err := s.file.Sync(); err != nil {
		return err
	}
	return p.journal.options.Files.SyncDir(p.journal.options.Dir)
}
