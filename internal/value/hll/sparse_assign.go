package hll

import "encoding/binary"

// nextSet returns the first register from an index on that is not zero, or RegisterCount.
func (r *Registers) nextSet(index int) int {
	for index+8 <= len(r) && binary.LittleEndian.Uint64(r[index:]) == 0 {
		index += 8
	}
	for index < len(r) && r[index] == 0 {
		index++
	}
	return index
}

// raiseAll raises each register in turn, until the sketch has become dense.
func (s *Sketch) raiseAll(r *Registers, maxBytes int) {
	var from place
	for index := r.nextSet(0); index < len(r) && !s.IsDense(); index = r.nextSet(index + 1) {
		_, _ = s.raiseSparse(&from, index, r[index], maxBytes) // merging has shown it to be whole
	}
}

// spellAfresh gives a sketch that is still empty the bytes that raiseAll would, and reports whether it could: that
// takes a result which is never near becoming dense.
func (s *Sketch) spellAfresh(r *Registers, maxBytes int) bool {
	const margin = 8 // on the way, raiseAll's bytes can be a few more than in the end
	if old := s.sparse(); len(old) != 2 || old.runAt(0).length != RegisterCount {
		return false
	}
	runs := make([]byte, 0, 4096)
	for index := 0; index < len(r); {
		rank, end := r[index], index+1
		if rank == 0 {
			end = r.nextSet(index)
		}
		for rank != 0 && end < min(len(r), index+maxValueRun) && r[end] == rank {
			end++
		}
		if runs, index = appendRun(runs, rank, end-index), end; rank > maxSparseRank || headerBytes+len(runs)+margin > maxBytes {
			return false
		}
	}
	s.splice(0, 2, runs)
	return true
}
