package set

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// addFrom adds the members at some places of another set.
func addFrom(b value.Body, from Set, places []Place, l Limits) {
	var buf packed.Buffer
	for ; len(places) > 0 && view(b).form() != tableForm; places = places[1:] {
		addCompact(b, view(b), from.Member(places[0], &buf), l)
	}
	for batch := range slices.Chunk(places, members.BatchSize) {
		var room [members.BatchSize]uint64
		t := view(b).table()
		for i, hash := range from.prefetchIn(t, batch, &room) {
			addEntry(t, hash, from.Member(batch[i], &buf))
		}
	}
}

func start(dst value.Body, header int) { setHeader(dst.Resize(headerBytes), header) }

// excerpt is some members of a set.
type excerpt struct {
	from   Set
	places []Place
}

// addTo adds an excerpt to a set that lacks all of it. While the set is packed, that needs no search.
func (e excerpt) addTo(b value.Body, l Limits) {
	var (
		batch [8][]byte
		bufs  [len(batch)]packed.Buffer
	)
	for places := e.places; len(places) > 0; {
		n := min(len(places), len(batch))
		for i, at := range places[:n] {
			batch[i] = e.from.Member(at, &bufs[i])
		}
		if len(b.Bytes()) == headerBytes {
			if _, isInteger := number.ParseInt(batch[0]); !isInteger {
				start(b, packedHeader)
			}
		}
		if !AppendPacked(b, batch[:n], l) {
			addFrom(b, e.from, places, l)
			return
		}
		places = places[n:]
	}
}

// assemble builds in dst, which is empty, the set of some excerpts that have no member in common. header is the form
// to start in. Growing a table rehashes each member several times, so a large result gets its whole table at once.
func assemble(dst value.Body, header int, l Limits, excerpts ...excerpt) {
	total := 0
	for _, e := range excerpts {
		total += len(e.places)
	}
	if l.mayBeCompact(total) {
		start(dst, header)
		for _, e := range excerpts {
			e.addTo(dst, l)
		}
		return
	}
	start(dst, tableHeader)
	t := members.Create(dst.Env(), dst.Resize(headerBytes + members.RootBytes)[headerBytes:])
	var buf packed.Buffer
	var room [members.BatchSize]uint64
	for _, e := range excerpts {
		for at := 0; at < len(e.places); at += members.BatchSize {
			batch := e.places[at:min(at+members.BatchSize, len(e.places))]
			if ahead := e.places[at+len(batch):]; e.from.form() == tableForm {
				e.from.table().PrefetchEntries(ahead[:min(members.BatchSize, len(ahead))])
			}
			for i, hash := range e.from.prefetchIn(t, batch, &room) {
				if insert(t, hash, e.from.Member(batch[i], &buf)); t.Len() == 1 {
					t.Reserve(total)
				}
			}
		}
	}
}

// Intersect builds in dst, which is empty, the set of what is in all of some sets. It is best given them
// SmallestFirst.
func Intersect(dst value.Body, sets []Set, l Limits) {
	var buf packed.Buffer
	places, header := sifted(make([]Place, 0, usualPlaces), sets[0], sets[1:], InAll), packedHeader
	isText := func(at Place) bool {
		_, ok := number.ParseInt(sets[0].Member(at, &buf))
		return !ok
	}
	if sets[0].form() == integerForm || l.holdsIntegers(len(places)) && !slices.ContainsFunc(places, isText) {
		header = narrowHeader
	}
	assemble(dst, header, l, excerpt{sets[0], places})
}

// maxSiftedUnion is the most sets that are united by looking each one's members up in those before it.
const maxSiftedUnion = 4

// SiftUnites reports whether the union of some sets is best found by sifting each through those before it, which needs
// no copy of the members. Such a union is a table, and so has no order to keep: sift them LargestFirst.
func SiftUnites(sets []Set, l Limits) bool {
	return len(sets) <= maxSiftedUnion && slices.ContainsFunc(sets, func(s Set) bool { return !l.mayBeCompact(s.Len()) })
}

// Unite builds in dst, which is empty, the set of what is in any of some sets. It may reorder them.
func Unite(dst value.Body, sets []Set, l Limits) {
	room := make([]Place, 0, usualPlaces)
	if SiftUnites(sets, l) {
		LargestFirst(sets)
	}
	if len(sets) <= maxSiftedUnion {
		var excerpts [maxSiftedUnion]excerpt
		for i, s := range sets {
			excerpts[i] = excerpt{s, sifted(room, s, sets[:i], InNone)}
			room = excerpts[i].places[len(excerpts[i].places):]
		}
		assemble(dst, narrowHeader, l, excerpts[:len(sets)]...)
		return
	}
	start(dst, narrowHeader)
	for _, s := range sets {
		room = sifted(room[:0], s, nil, InAll)
		addFrom(dst, s, room, l)
	}
}

// SiftSubtracts reports whether Sift is the quicker way to subtract some sets from the first. The other is to
// copy the first and remove each member of the rest, which wins when those are many and small.
func SiftSubtracts(sets []Set) bool {
	lookups, changes := 0, 0
	for _, s := range sets {
		if s.Len() > 0 {
			lookups, changes = lookups+sets[0].Len(), changes+s.Len()
		}
	}
	return lookups/2 <= changes
}

// Subtract builds in dst, which is empty, the set of what is in the first of some sets and in no other.
func Subtract(dst value.Body, sets []Set, l Limits) {
	if SiftSubtracts(sets) {
		assemble(dst, narrowHeader, l, excerpt{sets[0], sifted(make([]Place, 0, usualPlaces), sets[0], sets[1:], InNone)})
		return
	}
	Unite(dst, sets[:1], l)
	for _, s := range sets[1:] {
		for member := range s.All() {
			Remove(dst, [][]byte{member})
		}
	}
}
