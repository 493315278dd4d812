package engine

import (
	"math/rand/v2"
	"slices"

	"github.com/sorreldb/sorrel/internal/keyspace"
)

const (
	// Victims are chosen among this many keys, which come from a shard keysPerVisit at a time.
	keysPerChoice = 160
	keysPerVisit  = 40
	// noiseBits break ties by chance, and not by where the keys are.
	noiseBits = 12
)

// victim is a key as it was seen. Its record may since have gone.
type victim struct {
	worth    uint64
	hash     uint64
	record   keyspace.Record
	expireAt int64
	access   keyspace.Access
	db       int32
}

// isAsSeen is false for a key that has been used, or given another expiry time.
func (v *victim) isAsSeen(r keyspace.Record) bool {
	return r.Access() == v.access && r.ExpireAt() == v.expireAt
}

// victims is the keys that one worker will evict next.
type victims struct {
	limit  *Limit // that they were chosen under
	chosen []victim
	// wearing is set while nearly all keys have been used again. Wearing them down no sooner is what resists a scan.
	wearing bool

	seen         []victim
	worths       []uint64
	inUse, round []int
	// In a cluster, the parts are visited as often as their sizes ask.
	spread spread
	turn   uint64
}

// choose looks at the keys under some hands, and keeps one in every Samples of them: those of least worth.
func (p *victims) choose(tx *Tx, limit *Limit) error {
	e := tx.engine
	p.limit, p.seen, p.chosen, p.worths = limit, p.seen[:0], p.chosen[:0], p.worths[:0]
	p.inUse = slices.AppendSeq(p.inUse[:0], e.space.InUse())
	visitSome := p.visitInTurn
	if e.space.BySlot() {
		visitSome = p.visitBySize
	}
	visits, some := visitSome(tx)
	if tx.spent += (visits + len(p.seen)) * lookWork; !some {
		return ErrFull
	}
	if len(p.seen) == 0 {
		return pauseForRoom() // they are all busy
	}
	for i := range p.seen {
		p.worths = append(p.worths, p.seen[i].worth)
	}
	bar := nthLeast(p.worths, (len(p.seen)-1)/limit.Samples)
	for i := range p.seen {
		if v := &p.seen[i]; v.worth <= bar {
			p.chosen = append(p.chosen, *v)
		}
	}
	p.wearing = limit.Policy.Order >= LeastRecentlyUsed && limit.tracker.IsReused(uint32(bar>>noiseBits))
	return nil
}

func (p *victims) visitInTurn(tx *Tx) (visits int, some bool) {
	e := tx.engine
	for first := int(e.nextHand.Load()); visits < len(e.hands) && len(p.seen) < keysPerChoice && len(p.inUse) > 0; visits++ {
		some = p.visit(tx, keyspace.PartID((first+visits)%len(e.hands))) || some
	}
	e.nextHand.Add(uint32(visits))
	return visits, some
}

func (p *victims) visitBySize(tx *Tx) (visits int, some bool) {
	if !p.spread.isStale(tx) {
		if visits, some = p.visitSpread(tx); len(p.seen) >= min(keysPerVisit, len(p.spread.parts)) && some {
			return visits, true
		}
	}
	p.spread.measure(tx, func(id keyspace.PartID) int {
		part := tx.engine.space.Part(0, id)
		keys := part.Len()
		if p.limit.Policy.Volatile {
			keys = part.Expiring()
		}
		if keys == 0 || tx.visiblePart(0, id).Len() == 0 {
			return 0
		}
		return max(keys, keysPerVisit) // a visit sees all of a small part
	})
	return p.visitSpread(tx)
}

func (p *victims) visitSpread(tx *Tx) (visits int, some bool) {
	limit := min(int(p.spread.total()/keysPerVisit), keysPerChoice)
	for ; visits < limit && len(p.seen) < keysPerChoice && len(p.inUse) > 0; visits++ {
		p.turn += golden
		id := p.spread.at(p.turn)
		some = tx.engine.isFrozen(id) || p.visit(tx, id) || some // a hold is worth waiting for
	}
	return visits, some
}

// visit moves one part's hand on, and reports whether the part has keys that the policy allows to be evicted.
func (p *victims) visit(tx *Tx, id keyspace.PartID) (some bool) {
	e, volatile := tx.engine, p.limit.Policy.Volatile
	s, h := &e.shards[id.Shard()], &e.hands[id]
	s.mu.Lock()
	defer s.mu.Unlock()
	p.round = databasesFrom(p.round[:0], p.inUse, h.db)
	if h.cursor == 0 {
		p.round = p.round[:len(p.round)-1]
	}
	left := keysPerVisit
	for _, db := range p.round {
		part := e.space.Part(db, id)
		if h.db = db; part.Len() == 0 || volatile && part.Expiring() == 0 {
			h.cursor = 0
		} else {
			some, h.cursor = true, part.Sample(h.cursor, left, volatile, &tx.batch)
			left -= tx.batch.Len()
			p.appraise(tx, s, db)
		}
		if h.cursor != 0 {
			break
		}
		if h.db++; left <= 0 {
			break
		}
	}
	return some
}

// appraise adds the transaction's batch to the keys that have been seen.
func (p *victims) appraise(tx *Tx, s *shard, db int) {
	policy, tracker, now := p.limit.Policy, &p.limit.tracker, tx.second()
	for i := range tx.batch.Len() {
		r := tx.batch.At(i)
		expireAt := r.ExpireAt()
		if policy.Volatile && expireAt == keyspace.NoExpiry {
			tx.spent += lookWork
			continue
		}
		hash := tx.engine.space.HashOf(r)
		if s.busy != nil && s.isBusy(hash) {
			continue
		}
		var worth uint64
		switch policy.Order {
		case Random:
		case SoonestExpiry:
			worth = min(uint64(expireAt), 1<<(64-noiseBits)-1)
		default:
			worth = uint64(tracker.Worth(r.Access(), now))
		}
		if p.wearing {
			r.SetAccess(tracker.Worn(r.Access(), now))
		}
		noise := hash * (uint64(tx.now)*golden | 1) >> (64 - noiseBits)
		p.seen = append(p.seen, victim{worth<<noiseBits | noise, hash, r, expireAt, r.Access(), int32(db)})
	}
}

// golden spreads consecutive numbers over a word.
const golden = 0x9e3779b97f4a7c15

// nthLeast returns what would be at an index if the values were sorted, and reorders them.
func nthLeast(values []uint64, n int) uint64 {
	for {
		last := len(values) - 1
		values[last/2], values[last] = values[last], values[last/2]
		pivot, less := values[last], 0
		for i, v := range values[:last] {
			values[i], values[less] = values[less], v
			if v < pivot {
				less++
			}
		}
		switch {
		case n == less:
			return pivot
		case n < less:
			values = values[:less]
		default:
			values, n = values[less:last], n-less-1
		}
	}
}

// hand is where the search for victims has got to in one part. It goes round the databases in the tables' order.
type hand struct {
	db     int
	cursor uint64
}

// scatterHands makes hands reach each database at different times, so that keys of several are compared.
func (e *Engine) scatterHands() {
	e.hands = make([]hand, e.space.Parts())
	for i := range e.hands {
		e.hands[i].cursor = rand.Uint64() & positionMask
	}
}

// databasesFrom lists the databases in use, starting with the first that is not below db, and ending with it again.
func databasesFrom(dst, inUse []int, db int) []int {
	at, _ := slices.BinarySearch(inUse, db)
	dst = append(append(dst, inUse[at:]...), inUse[:at]...)
	return append(dst, dst[0])
}
