package journal

import (
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/vfs"
)

// Segments grow while each lasts less than busyFor, and shrink once one outlasts quietFor. So an idle server takes
// little room, and a busy one changes files rarely.
const (
	busyFor      = 2 * time.Second
	quietFor     = time.Minute
	resizeFactor = 4
)

// segment is one file of the run.
type segment struct {
	segmentHeader
	file  vfs.File
	start int64     // the position of its first batch, once it is in use
	since time.Time // when it came into use, or went out of it
}

// capacity is a little less than the stream's bytes that a segment can hold.
func (s *segment) capacity() int64 { return s.size - firstBatchOffset - 2*batchHeaderBytes }

// space is the run's segments. Each passes from spares to current to unsynced, and in the end to free.
type space struct {
	spares   []*segment
	current  *segment
	unsynced []*segment // full, and still open
	used     []*segment // all that have batches, up to current
	free     []*segment // obsolete, and kept for reuse

	// currentEnd is the position at which current will be full.
	currentEnd  int64
	wantedBytes int64
	// starved is why the last attempt at a spare failed.
	starved error
}

// end returns the position at which the prewritten space runs out.
func (s *space) end() int64 {
	end := s.currentEnd
	for _, spare := range s.spares {
		end += spare.capacity()
	}
	return end
}

// advance makes the first spare current.
func (s *space) advance(position int64, o *Options) *segment {
	if s.current != nil {
		s.unsynced = append(s.unsynced, s.current)
		if lasted := time.Since(s.current.since); lasted < busyFor {
			s.wantedBytes = min(s.wantedBytes*resizeFactor, o.MaxSegmentBytes)
		} else if lasted > quietFor {
			s.wantedBytes = max(s.wantedBytes/resizeFactor&^(vfs.BlockBytes-1), o.MinSegmentBytes)
		}
	}
	s.current, s.spares = s.spares[0], s.spares[1:]
	s.current.start, s.current.since = position, time.Now()
	s.currentEnd = position + s.current.capacity()
	s.used = append(s.used, s.current)
	return s.current
}

// holderOf returns the segment that has the byte at a position, or the first if none has.
func (s *space) holderOf(position int64) *segment {
	for _, used := range slices.Backward(s.used) {
		if used.start <= position {
			return used
		}
	}
	return s.used[0]
}

// takeStale returns the free segments that will not be needed soon, and forgets them.
func (s *space) takeStale() (stale []*segment) {
	busy := time.Since(s.current.since) < busyFor
	s.free = slices.DeleteFunc(s.free, func(free *segment) bool {
		keep := busy && free.size >= s.wantedBytes && time.Since(free.since) < quietFor
		if !keep {
			stale = append(stale, free)
		}
		return !keep
	})
	return stale
}

// closeFiles ignores errors: what counts has been synced.
func (s *space) closeFiles() {
	for _, open := range slices.Concat(s.unsynced, s.spares, []*segment{s.current}) {
		_ = open.file.Close()
	}
}

// Trim gives up what comes before a position, which must be synced, and held by a durable snapshot.
func (j *Journal) Trim(position int64) error {
	j.recording.Lock()
	defer j.recording.Unlock()
	j.mu.Lock()
	// Strictly before the position: that segment is synced even if the next has only just been entered.
	first := j.space.holderOf(position - 1)
	j.mu.Unlock()

	earlier, run := j.earlier.After(position), j.run
	run.First, run.Start = first.number, first.start
	if err := j.options.Record(earlier.with(run)); err != nil {
		return err
	}
	j.mu.Lock()
	for ; j.space.used[0] != first; j.space.used = j.space.used[1:] {
		j.space.free = append(j.space.free, &segment{segmentHeader: j.space.used[0].segmentHeader, since: time.Now()})
	}
	j.mu.Unlock()
	for _, r := range j.earlier {
		for number := r.First; number <= r.Last && !earlier.has(number); number++ {
			j.remove(number)
		}
	}
	j.earlier, j.run = earlier, run
	j.removeStale()
	return nil
}

func (j *Journal) removeStale() {
	j.mu.Lock()
	stale := j.space.takeStale()
	j.mu.Unlock()
	for _, s := range stale {
		j.remove(s.number)
	}
}

// remove ignores errors: a file that stays is only garbage for the next Sweep.
func (j *Journal) remove(number uint64) {
	_ = j.options.Files.Remove(segmentPath(j.options.Dir, number))
}
