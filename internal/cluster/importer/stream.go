package importer

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/slot"
)

// stream turns a primary's commands into those of its lanes.
type stream struct {
	writes command.KeyWrites
	out    *outbox
	// place is the end of the last command that has been taken.
	place
	db      int64
	inMulti bool
	// changes counts the commands that change data, and removals those of them that an expiry or an eviction could be.
	changes, removals int64
	// awaited is the end of the last CLUSTER SETSLOT, which Valkey runs only once every replica has acknowledged it.
	awaited atomic.Int64

	// input has arrived, and what is before start has been taken.
	input  []byte
	start  int
	framer resp.Framer
	args   [][]byte
	keys   []int
}

func newStream(writes command.KeyWrites, out *outbox, from place) *stream {
	return &stream{writes: writes, out: out, place: from}
}

// markOf is for between transactions.
func (s *stream) markOf(l *lane) string {
	if l.ahead >= s.offset {
		return l.mark
	} else if s.db != 0 {
		return s.String() + " in another database" // which is no place to resume from
	}
	return s.String()
}

func (s *stream) add(arrived []byte) {
	if rest := s.input[s.start:]; s.start > 0 && cap(s.input) > batchBytes {
		s.input, s.args = bytes.Clone(rest), nil
	} else if s.start > 0 {
		s.input = s.input[:copy(s.input, rest)]
	}
	s.input, s.start = append(s.input, arrived...), 0
}

// next takes one command, and reports false if it has yet to arrive.
func (s *stream) next() (bool, error) {
	rest, size := s.input[s.start:], 0
	if !s.framer.Started() {
		s.args, size = resp.Split(rest, s.args[:0])
	}
	if size == 0 && len(rest) > 0 {
		var err error
		if size, err = s.framer.Measure(rest, math.MaxInt32); err == nil && size > 0 {
			s.args, err = resp.Parse(rest[:size], s.args[:0])
		}
		if err != nil || rest[0] != '*' && rest[0] != '\n' {
			return false, spoiled{hopelessf("it has sent %.32q where a command should be", rest)}
		}
	}
	if size == 0 && len(rest) > s.out.target.maxBatchBytes {
		return false, spoiled{hopelessf("its command %.64q is too long: raise proto-max-bulk-len and client-query-buffer-limit on Sorrel", rest)}
	}
	if s.start, s.offset = s.start+size, s.offset+int64(size); size == 0 || len(s.args) == 0 {
		return size > 0, nil
	}
	if err := s.take(s.args); err != nil {
		return false, spoiled{err}
	}
	return true, nil
}

func (s *stream) take(args [][]byte) error {
	if write := s.writes.Find(args); write != nil {
		return s.route(write, args)
	}
	switch name := strings.ToUpper(fmt.Sprintf("%.64s", args[0])); {
	case name == "MULTI", name == "EXEC":
		s.inMulti = name == "MULTI"
	case name == "SELECT" && len(args) == 2:
		s.db, _ = number.ParseInt(args[1])
	case slices.Contains([]string{"PING", "REPLCONF", "PUBLISH", "SPUBLISH", "SCRIPT"}, name):
	case name == "CLUSTER" && len(args) > 1 && spec.IsWord(args[1], "SYNCSLOTS"): // a slot migration's progress
	case name == "CLUSTER" && len(args) > 1 && spec.IsWord(args[1], "SETSLOT"):
		s.awaited.Store(s.offset)
	case name == "FUNCTION": // libraries are copied at the cut-over
		s.changes++
	case name == "FLUSHDB" && s.db != 0:
	case name == "FLUSHALL", name == "FLUSHDB":
		s.drop(slot.Every())
	case name == "TRIMSLOTS" && len(args) > 3:
		return s.dropRanges(name, args[3:])
	case name == "SFLUSH":
		return s.dropRanges(name, args[1:])
	case name == "CLUSTER" && len(args) > 2 && spec.IsWord(args[1], "FLUSHSLOT"):
		return s.dropRanges(name, [][]byte{args[2], args[2]})
	case name == "EVAL", name == "EVALSHA":
		return hopelessf("it has sent %s, and not the script's effects: set lua-replicate-commands to yes there", name)
	default:
		return hopelessf("it has sent %q, which Sorrel cannot run", name)
	}
	return nil
}

// dropRanges takes pairs of slots, after which there may be one option.
func (s *stream) dropRanges(name string, bounds [][]byte) error {
	var slots slot.Set
	for ; len(bounds) >= 2; bounds = bounds[2:] {
		var more slot.Set
		if err := more.UnmarshalText(fmt.Appendf(nil, "%s-%s", bounds[0], bounds[1])); err != nil {
			return hopelessf("it has sent %s, but %w", name, err)
		}
		slots = slots.Union(more)
	}
	s.drop(slots)
	return nil
}

func (s *stream) drop(slots slot.Set) {
	s.changes++
	for _, l := range s.out.lanes {
		if s.offset > l.ahead {
			l.drop(slots)
		}
	}
}

// route passes a command on keys to their lane.
func (s *stream) route(write *spec.Spec, args [][]byte) error {
	if s.keys = write.AppendKeyIndexes(s.keys[:0], args); len(s.keys) == 0 {
		return hopelessf("it has sent %s with no key", strings.ToUpper(write.Name))
	} else if s.db != 0 {
		return hopelessf("key %.200q is in database %d, and a Sorrel cluster has only database 0", args[s.keys[0]], s.db)
	}
	deletes := write.Name == "del" || write.Name == "unlink"
	if s.changes++; deletes || write.Name == "hdel" {
		s.removals++
	}
	laneAt := func(i int) *lane { return s.out.laneOf[slot.Of(args[i])] }
	first := laneAt(s.keys[0])
	// Only a script can name keys of several slots.
	other := slices.IndexFunc(s.keys[1:], func(i int) bool { return laneAt(i) != first }) + 1
	switch {
	case other == 0:
		return s.put(first, write.Name, args[s.keys[0]], args[1:])
	case deletes, write.Name == "mset", write.Name == "msetnx":
		width := (len(args) - 1) / len(s.keys)
		for _, i := range s.keys {
			if err := s.put(laneAt(i), write.Name, args[i], args[i:i+width]); err != nil {
				return err
			}
		}
		return nil
	}
	err := fmt.Errorf("a script has run %s on %.200q and %.200q", strings.ToUpper(write.Name), args[s.keys[0]], args[s.keys[other]])
	if first == nil || laneAt(s.keys[other]) == nil {
		return fmt.Errorf("%w, during a resharding", err)
	}
	return hopelessf("%w, which belong to different groups in Sorrel", err)
}

func (s *stream) put(l *lane, name string, key []byte, args [][]byte) error {
	if l == nil || s.offset <= l.ahead {
		return nil
	}
	name, _, _ = strings.Cut(name, "|")
	l.frame.Command(0, name).Args(args)
	return s.out.target.checkRoom(&l.frame, key)
}
