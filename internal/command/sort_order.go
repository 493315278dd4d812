package command

import (
	"bytes"
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/list"
	sets "github.com/sorreldb/sorrel/internal/value/set"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

const errSortScore replyError = "ERR One or more scores can't be converted into double"

// sorter is one run of SORT.
type sorter struct {
	sortOptions
	call *Call
	// byTable is set when the elements come in a table's order, which another run would not repeat.
	byTable bool
	copies  []byte
}

type sortItem struct {
	element  []byte
	text     []byte  // what ALPHA compares, or nil if BY found nothing
	score    float64 // what is compared otherwise
	position int
}

// keep returns s in a form that lasts as long as the stored values do, and is not nil. Only a string short
// enough to be the text of an integer can lie in a reader's buffer.
func (s *sorter) keep(text []byte) []byte {
	const chunkBytes = 1024
	if len(text) > len(packed.Buffer{}) {
		return text
	}
	if len(text) >= cap(s.copies)-len(s.copies) {
		s.copies = make([]byte, 0, chunkBytes)
	}
	s.copies = append(s.copies, text...)
	return s.copies[len(s.copies)-len(text):]
}

// pick returns the elements of a key that LIMIT leaves, in order.
func (s *sorter) pick(e *engine.Entry) ([]sortItem, error) {
	if !e.Exists() {
		return nil, nil
	}
	kind := e.Kind()
	if kind != keyspace.List && kind != keyspace.Set && kind != keyspace.SortedSet {
		return nil, engine.ErrWrongType
	}
	if s.unsorted && kind == keyspace.Set && (s.stores || s.scripted) {
		s.unsorted, s.alpha = false, true // what is, or may be, stored must not depend on a table's order
	}
	length := kind.Type().Len(e.Bytes())
	first, end := s.window(length)
	if s.unsorted {
		return s.read(e, first, end-first, s.descending)
	}
	items, err := s.read(e, 0, length, false)
	for i := 0; i < len(items) && err == nil; i++ {
		err = s.weigh(&items[i])
	}
	if err != nil {
		return nil, err
	}
	partitionAt(items, end, s.compare)
	partitionAt(items[:end], first, s.compare)
	slices.SortFunc(items[first:end], s.compare)
	return items[first:end], nil
}

// read returns count elements as they come, after passing over some.
func (s *sorter) read(e *engine.Entry, skip, count int, reverse bool) ([]sortItem, error) {
	const costPerElement = 8 // it will be compared about that often
	if err := s.call.Tx.Afford(skip + costPerElement*count); err != nil || count == 0 {
		return nil, err
	}
	items := make([]sortItem, 0, count)
	for element := range s.elements(e, skip, count, reverse) {
		if err := s.call.Tx.AffordBytes(costPerElement * len(element)); err != nil {
			return nil, err
		}
		items = append(items, sortItem{element: s.keep(element), position: len(items)})
	}
	return items, nil
}

// elements ignores reverse for a set, which has no order to turn round.
func (s *sorter) elements(e *engine.Entry, skip, count int, reverse bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		switch e.Kind() { //nolint:exhaustive // pick has checked
		case keyspace.List:
			var buf packed.Buffer
			l, from := s.call.openList(e), list.Front
			if reverse {
				from = list.Back
			}
			for r := l.Read(from, skip); count > 0 && yield(r.Next(&buf)); {
				count--
			}
		case keyspace.SortedSet:
			z := zset.Open(e)
			if reverse {
				skip = z.Len() - skip - count
			}
			z.Range(zset.Span{First: skip, Count: count}, reverse)(func(member []byte, _ float64) bool { return yield(member) })
		default:
			members, passed := sets.Open(e.Env(), e.Bytes()), 0
			_, s.byTable = members.Table()
			members.All()(func(member []byte) bool {
				passed++
				return passed <= skip || yield(member) && passed < skip+count
			})
		}
	}
}

// weigh finds what an item is compared by.
func (s *sorter) weigh(item *sortItem) (err error) {
	if item.text = item.element; s.by != nil {
		if item.text, err = s.lookUp(s.by, item.element); item.text == nil {
			return err
		}
	}
	switch {
	case !s.alpha:
		var ok bool
		if item.score, ok = number.ParseFloat(item.text); !ok {
			return errSortScore
		}
	case !s.stores:
		item.text = untilZero(item.text) // as the C locale collates
	}
	return nil
}

// compare is a total order: what is left tied stays as it came, also under DESC.
func (s *sorter) compare(a, b sortItem) int {
	var order int
	switch {
	case !s.alpha:
		order = cmp.Compare(a.score, b.score)
	case a.text == nil && b.text != nil:
		order = -1
	case a.text != nil && b.text == nil:
		order = 1
	default:
		order = bytes.Compare(a.text, b.text)
	}
	if order == 0 && (!s.alpha || s.byTable) {
		order = bytes.Compare(a.element, b.element)
	}
	if s.descending {
		order = -order
	}
	return cmp.Or(order, a.position-b.position)
}

// partitionAt moves the k least of some distinct items to the front, in linear time on average.
func partitionAt[T any](items []T, k int, compare func(a, b T) int) {
	for 0 < k && k < len(items) {
		pivot, less := items[rand.IntN(len(items))], 0
		for i := range items {
			if compare(items[i], pivot) < 0 {
				items[i], items[less] = items[less], items[i]
				less++
			}
		}
		if k < less {
			items = items[:less]
		} else {
			items, k = items[less:], k-less
		}
	}
}
