package rdb

import (
	"math"

	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/hash"
	"github.com/sorreldb/sorrel/internal/value/list"
	"github.com/sorreldb/sorrel/internal/value/members"
	"github.com/sorreldb/sorrel/internal/value/set"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

// prepare readies a large collection's table for a batch of names, out of a total.
func prepare(t members.Table, names [][]byte, total int) {
	t.Expect(total)
	for range t.Hashes(names, 1) {
		return // they are all on their way
	}
}

func (d *decoder) start(empty []byte) {
	copy(d.body.Resize(len(empty)), empty)
	d.seen = sieve{}
}

func (d *decoder) list(typ byte) {
	const plainNode, packedNode = 1, 2
	empty := list.EmptyBody()
	d.start(empty[:])
	l, nodes := list.Open(d.body, d.limits.List), 1
	if typ == typeListOfZiplists || typ == typeListOfListpacks {
		nodes = d.count()
	}
	for ; nodes > 0 && d.err == nil; nodes-- {
		if typ == typeListOfListpacks {
			container := d.number()
			if container == plainNode {
				d.forget()
				l.Push(list.Back, d.text())
				continue
			}
			d.require(container == packedNode, "list")
		}
		for left := d.open(typ, 1); left > 0; {
			l.Append(d.batch(&left, nil))
		}
	}
}

func (d *decoder) set(typ byte) {
	total := d.open(typ, 1)
	for left := total; left > 0; {
		names := d.batch(&left, nil)
		if len(d.body.Bytes()) == 0 && len(names) > 0 {
			first := names[0]
			if typ == typeSetListpack {
				first = nil // it keeps its order even if it is all integers
			}
			empty := set.Empty(first, total, d.limits.Set)
			d.start(empty[:])
		}
		for len(names) > 0 {
			n := len(names)
			if t, large := set.Open(d.body.Env(), d.body.Bytes()).Table(); large {
				t.Expect(total)
			} else if n = d.seen.fresh(names); n > 0 && set.AppendPacked(d.body, names[:n], d.limits.Set) {
				names = names[n:]
				continue
			}
			n = max(n, 1)
			d.require(set.Add(d.body, names[:n], d.limits.Set) == n, errRepeated)
			names = names[n:]
		}
	}
}

func (d *decoder) sortedSet(typ byte) {
	var scores [batchSize]float64
	total := d.open(typ, 2)
	d.seen = sieve{}
	z := zset.Create(d.body)
	z.Reserve(total, d.limits.SortedSet)
	// While the members come in order, each goes at the end.
	ordered, lastScore := true, math.Inf(-1)
	for left := total; left > 0; {
		names := d.batch(&left, func(i int) int {
			scores[i] = d.score(typ)
			return 0
		})
		if t, large := z.Table(); large {
			prepare(t, names, total)
		}
		last := d.last
		for i, name := range names {
			ordered = ordered && (scores[i] > lastScore || scores[i] == lastScore && string(name) > string(last))
			if !ordered {
				_, outcome := z.Update(name, scores[i], zset.OnlyNew, d.limits.SortedSet)
				d.require(outcome == zset.Added, errRepeated)
				continue
			}
			if !z.IsSmall() || d.seen.mayRepeat(name) {
				if _, repeated := z.Score(name); !d.require(!repeated, errRepeated) {
					return
				}
			}
			z.Append(name, scores[i], d.limits.SortedSet)
			last, lastScore = name, scores[i]
		}
		if ordered && left > 0 {
			d.last = keep(d.last, last)
		}
	}
}

func (d *decoder) score(typ byte) (score float64) {
	ok := true
	switch typ {
	case typeSortedSet:
		score = d.double()
	case typeSortedSetText:
		if length := int(d.byte()); length >= 253 {
			score = [...]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[length-253]
		} else {
			score, ok = number.ParseFloat(d.take(length))
		}
	default:
		e := d.packed.next()
		if score = float64(e.n); e.text != nil {
			score, ok = number.ParseFloat(e.text)
		}
	}
	d.require(ok && !math.IsNaN(score), "score")
	return score
}

func (d *decoder) hash(typ byte) {
	var earliest int64
	if typ == typeTimedHash || typ == typeTimedListpack {
		earliest = d.signed(8)
	}
	stride := 2
	if typ == typeEarlyTimedListpack || typ == typeTimedListpack {
		stride = 3
	}
	total := d.open(typ, stride)
	d.start(hash.Empty())
	h := hash.Open(d.body)
	if h.Reserve(total, d.limits.Hash); typ >= typeEarlyTimedHash {
		h.AllowDeadlines()
	}
	// Redis puts a deadline before its field, unless that is packed, and Valkey after.
	leads := typ == typeTimedHash || typ == typeEarlyTimedHash && d.version != ValkeyVersion
	next := int64(hash.NoDeadline)
	if leads && total > 0 {
		next = d.leadingDeadline(typ, earliest)
	}
	for left := total; left > 0; {
		names := d.batch(&left, func(i int) int {
			f := &d.pairs[i]
			switch f.Name, f.Text, f.Deadline = d.names[i], d.element(), next; {
			case leads && i+1 < left:
				next = d.leadingDeadline(typ, earliest)
			case !leads && typ >= typeEarlyTimedHash:
				f.Deadline = d.trailingDeadline()
			}
			return len(f.Text)
		})
		d.addFields(&h, names, total)
	}
}

// addFields adds the pairs of a batch.
func (d *decoder) addFields(h *hash.Hash, names [][]byte, total int) {
	fresh, added := 0, 0
	if t, large := h.Table(); large {
		prepare(t, names, total)
	} else if fresh = d.seen.fresh(names); h.AppendTiny(d.pairs[:fresh], d.limits.Hash) {
		added = fresh
	}
	for i := added; i < len(names); i++ {
		if i >= fresh && (h.IsLarge() || d.seen.mayRepeat(names[i])) && !d.require(!h.Has(names[i]), errRepeated) {
			return
		}
		h.Append(d.pairs[i], d.limits.Hash)
	}
}

const errDeadline malformed = "expiry time of a field"

// leadingDeadline reads 0 for none. In the later type, any other is counted from just before the earliest.
func (d *decoder) leadingDeadline(typ byte, earliest int64) int64 {
	n := d.number()
	if n != 0 && typ == typeTimedHash {
		n += uint64(earliest) - 1
	}
	d.require(n <= maxRedisDeadline, errDeadline)
	return min(int64(n), hash.MaxDeadline)
}

// maxRedisDeadline is the latest that Redis's format holds.
const maxRedisDeadline = 1<<48 - 1

func (d *decoder) trailingDeadline() int64 {
	if d.fromPacked {
		e := d.packed.next()
		d.require(e.text == nil && uint64(e.n) <= maxRedisDeadline, errDeadline)
		return min(e.n, hash.MaxDeadline)
	}
	at := d.signed(8)
	if at == -1 {
		return hash.NoDeadline
	}
	d.require(at >= 0, errDeadline)
	return min(max(at, 1), hash.MaxDeadline) // Valkey allows times past the year 4199
}
