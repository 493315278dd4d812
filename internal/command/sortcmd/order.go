package sortcmd

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/radix"
	"github.com/sorreldb/sorrel/internal/value/list"
	sets "github.com/sorreldb/sorrel/internal/value/set"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

const errSortScore handler.Error = "ERR One or more scores can't be converted into double"

const (
	// usualSortItems is how many elements are sorted without allocating.
	usualSortItems = 64
	// sortCopyBytes is the size of a chunk of sorter.copies.
	sortCopyBytes = 1024
)

// sorter is one run of SORT.
type sorter struct {
	sortOptions
	call *handler.Call
	room *room
	// byTable is set when the elements come in a table's order, which another run would not repeat.
	byTable bool
	copies  []byte
}

// room is all the memory that a small SORT needs.
type room struct {
	buf     packed.Buffer
	items   [usualSortItems]sortItem
	order   [usualSortItems]radix.Item
	results [usualSortItems][]byte
	copies  [sortCopyBytes]byte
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
	if len(text) > len(packed.Buffer{}) {
		return text
	}
	if len(text) >= cap(s.copies)-len(s.copies) {
		s.copies = make([]byte, 0, sortCopyBytes)
	}
	s.copies = append(s.copies, text...)
	return s.copies[len(s.copies)-len(text):]
}

// pick returns some elements of a key, and in order the positions among them of those that LIMIT leaves.
func (s *sorter) pick(e *engine.Entry) ([]sortItem, []radix.Item, error) {
	if !e.Exists() {
		return nil, nil, nil
	}
	kind := e.Kind()
	if kind != keyspace.List && kind != keyspace.Set && kind != keyspace.SortedSet {
		return nil, nil, engine.ErrWrongType
	}
	if s.unsorted && kind == keyspace.Set && (s.stores || s.scripted) {
		s.unsorted, s.alpha = false, true // what is, or may be, stored must not depend on a table's order
	}
	length := kind.Type().Len(e.Bytes())
	first, end := s.window(length)
	if s.unsorted {
		items, err := s.read(e, first, end-first, s.descending)
		return items, s.keys(items), err
	}
	items, err := s.read(e, 0, length, false)
	for i := 0; i < len(items) && err == nil; i++ {
		err = s.weigh(&items[i])
	}
	if err != nil {
		return nil, nil, err
	}
	order := s.keys(items)
	radix.Sort(order, func(a, b uint64) int { return s.compare(&items[a], &items[b]) })
	return items, order[first:end], nil
}

// keys returns each item's position, with a key that agrees with compare as far as it goes.
func (s *sorter) keys(items []sortItem) []radix.Item {
	order, shared := slices.Grow(s.room.order[:0], len(items))[:len(items)], 0
	if s.alpha && len(items) > 0 {
		shared = len(items[0].text)
		for i := range items {
			text := items[i].text
			if shared = min(shared, len(text)); string(text[:shared]) != string(items[0].text[:shared]) {
				for shared = 0; text[shared] == items[0].text[shared]; {
					shared++
				}
			}
		}
	}
	for i := range items {
		key := radix.FloatKey(items[i].score)
		if s.alpha {
			key = radix.TextKey(items[i].text[shared:])
		}
		if s.descending {
			key = ^key
		}
		order[i] = radix.Item{Key: key, Value: uint64(i)}
	}
	return order
}

// read returns count elements as they come, after passing over some.
func (s *sorter) read(e *engine.Entry, skip, count int, reverse bool) ([]sortItem, error) {
	const costPerElement = 8 // it will be compared about that often
	if err := s.call.Tx.Afford(skip + costPerElement*count); err != nil || count == 0 {
		return nil, err
	}
	items := slices.Grow(s.room.items[:0], count)
	var err error
	s.eachElement(e, skip, count, reverse, func(element []byte) bool {
		err = s.call.Tx.AffordBytes(costPerElement * len(element))
		items = append(items, sortItem{element: s.keep(element), position: len(items)})
		return err == nil
	})
	return items, err
}

// eachElement ignores reverse for a set, which has no order to turn round.
func (s *sorter) eachElement(e *engine.Entry, skip, count int, reverse bool, yield func([]byte) bool) {
	switch buf := &s.room.buf; e.Kind() { //nolint:exhaustive // pick has checked
	case keyspace.List:
		l, from := list.Open(e, list.Limit(s.call.Config().ListMaxListpackSize)), list.Front
		if reverse {
			from = list.Back
		}
		for r := l.Read(from, skip); count > 0 && yield(r.Next(buf)); {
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
		s.byTable = members.IsLarge()
		members.EachPlace(func(at sets.Place) bool {
			passed++
			return passed <= skip || yield(members.Member(at, buf)) && passed < skip+count
		})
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
		item.text = handler.UntilZero(item.text) // as the C locale collates
	}
	return nil
}

// compare is a total order: what is left tied stays as it came, also under DESC.
func (s *sorter) compare(a, b *sortItem) int {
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
