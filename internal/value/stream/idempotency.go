package stream

import (
	"iter"

	"github.com/sorreldb/sorrel/internal/mem"
)

// Idempotency is the settings and counters of a stream's records of what its producers have sent.
//
// A record lasts for DurationSeconds from the time in its entry's ID. It is ignored from then on, and is removed by
// some later Sweep.
type Idempotency struct {
	// MaxSize is the most records that one producer keeps.
	DurationSeconds, MaxSize int32
	// Added counts every Record. Duplicates is for the caller to count.
	Added, Duplicates int64
}

const producerTrees = 2

type producer struct {
	records, ages tree
	turns         uint64
}

type record struct {
	id   ID
	turn uint64
}

// HasLapsed reports whether the record of an entry is over at a time.
func (s Stream) HasLapsed(id ID, now uint64) bool {
	return id.Ms < now && now-id.Ms >= uint64(s.Idempotency.DurationSeconds)*1000
}

// Recorded returns the entry that a producer's message became, even if the record HasLapsed.
func (s Stream) Recorded(producerName, message []byte) (ID, bool) {
	if p := findName[producer](s, &s.producers, producerName); p.state != nil {
		if r := findName[record](s, &p.state.records, message); r.state != nil {
			return r.state.id, true
		}
	}
	return ID{}, false
}

// Record notes which entry a producer's message became, as its newest record. The oldest makes room if need be.
func (s Stream) Record(producerName, message []byte, id ID) {
	p := findName[producer](s, &s.producers, producerName).state
	if p == nil {
		p = addName[producer](s, &s.producers, producerTrees, producerName).state
	}
	if old := findName[record](s, &p.records, message); old.state != nil {
		s.forget(p, old)
	} else if p.records.count >= max(int(s.Idempotency.MaxSize), 1) {
		s.forget(p, s.oldest(p))
	}
	r := addName[record](s, &p.records, 0, message)
	p.turns++
	*r.state = record{id, p.turns}
	s.insert(&p.ages, layout{slotBytes: idBytes}, ID{p.turns, r.key.Ms})
	s.records++
	s.Idempotency.Added++
}

func (s Stream) recordAt(p *producer, age mem.Ref) named[record] {
	return findTag[record](s, &p.records, s.key(age).Seq)
}

func (s Stream) oldest(p *producer) named[record] { return s.recordAt(p, s.ceiling(&p.ages, ID{})) }

func (s Stream) forget(p *producer, r named[record]) {
	s.remove(&p.ages, ID{r.state.turn, r.key.Ms})
	s.removeName(&p.records, r.link, 0)
	s.records--
}

// Sweep removes a few lapsed records, from each producer in turn. Called with every Append, it outpaces Record.
func (s Stream) Sweep(now uint64) {
	const recordsPerSweep = 4
	if s.records == 0 {
		return
	}
	slot := s.ceiling(&s.producers, ID{Ms: s.swept + 1})
	if slot == 0 {
		slot = s.ceiling(&s.producers, ID{})
	}
	p := namedAt[producer](s, slot)
	s.swept = p.key.Ms
	for range recordsPerSweep {
		r := s.oldest(p.state)
		if !s.HasLapsed(r.state.id, now) {
			return
		}
		if s.forget(p.state, r); p.state.records.count == 0 {
			s.removeName(&s.producers, p.link, producerTrees)
			return
		}
	}
}

// ClearRecords removes every record.
func (s Stream) ClearRecords() {
	s.freeTrees([]tree{s.producers})
	s.producers, s.records = tree{}, 0
}

// RecordCount returns the number of records, lapsed or not.
func (s Stream) RecordCount() int { return s.records }

// Producer is a handle on the records of one producer.
type Producer struct {
	named  named[producer]
	stream Stream
}

// Producers returns the producers that have records, lapsed or not, in order of name.
func (s Stream) Producers() []Producer {
	all := make([]Producer, 0, s.producers.count)
	for _, n := range sortedNames[producer](s, &s.producers) {
		all = append(all, Producer{n, s})
	}
	return all
}

// Name returns the producer's name.
func (p Producer) Name() []byte { return p.named.name(p.stream) }

// Len returns the number of its records.
func (p Producer) Len() int { return p.named.state.records.count }

// Records yields each message with its entry's ID, oldest first.
func (p Producer) Records() iter.Seq2[[]byte, ID] {
	return func(yield func([]byte, ID) bool) {
		s := p.stream
		for age := range s.slots(&p.named.state.ages, ID{}) {
			if r := s.recordAt(p.named.state, age); !yield(r.name(s), r.state.id) {
				return
			}
		}
	}
}
