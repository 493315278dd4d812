package hll

import "github.com/sorreldb/sorrel/internal/packed"

// raiseSparse sets a register unless it is already as high, and reports whether it did. It searches from a place,
// which it advances to one that suits any later register.
func (s *Sketch) raiseSparse(from *place, index int, rank uint8, maxBytes int) (bool, error) {
	if rank > maxSparseRank {
		return s.raiseAsDense(index, rank)
	}
	runs := s.sparse()
	*from = runs.approach(leap(s.bytes, *from, index), index)
	p, previous, old := *from, from.at, run{}
	for p.at < len(runs) {
		if old = runs.runAt(p.at); index < p.index+old.length {
			break
		}
		p, previous = place{p.at + old.size, p.index + old.length}, p.at
	}
	if p.at >= len(runs) {
		return false, ErrDamaged
	}
	if old.rank >= rank {
		return false, nil
	}
	old.size = min(old.size, len(runs)-p.at) // the last run may lack its second byte
	split := appendRun(make([]byte, 0, 5), old.rank, index-p.index)
	split = appendRun(split, rank, 1)
	split = appendRun(split, old.rank, p.index+old.length-index-1)
	if growth := len(split) - old.size; growth > 0 && len(s.bytes)+growth > maxBytes {
		return s.raiseAsDense(index, rank)
	}
	s.splice(p.at, old.size, split)
	s.joinRuns(previous)
	return true, nil
}

func (s *Sketch) raiseAsDense(index int, rank uint8) (bool, error) {
	if err := s.MakeDense(); err != nil {
		return false, err
	}
	return s.dense().raise(index, rank), nil
}

// splice puts some runs in the place of others.
func (s *Sketch) splice(at, size int, runs []byte) {
	if len(runs) != size {
		s.bytes = packed.Splice(s.body, headerBytes+at, size, len(runs))
	}
	copy(s.sparse()[at:], runs)
}

// joinRuns joins neighbours of one value near an edit. Where Redis stops looking decides the bytes, so this stops
// there too: after five steps from the run before the edit, of which a join is one.
func (s *Sketch) joinRuns(at int) {
	const steps = 5
	for range steps {
		runs := s.sparse()
		if at+1 >= len(runs) {
			return
		}
		left := runs.runAt(at)
		if right := runs.runAt(at + 1); left.rank > 0 && left.rank == right.rank && left.length+right.length <= maxValueRun {
			s.splice(at, 2, appendRun(make([]byte, 0, 1), left.rank, left.length+right.length))
		} else {
			at += left.size
		}
	}
}
