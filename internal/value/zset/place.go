package zset

import (
	"github.com/sorreldb/sorrel/internal/mem"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// Place names a member, for walks that ignore the order. In the large form it is an entry of the Table.
// In the small form it is an offset, with the first member at 0.
type Place = mem.Ref

// Table returns the table of the large form, to be read only, or false.
func (z *Set) Table() (members.Table, bool) {
	if z.IsSmall() {
		return members.Table{}, false
	}
	return z.large().table(), true
}

// Skip returns the place that is n members further on in the small form.
func (z *Set) Skip(from Place, n int) Place {
	s := small(z.bytes)
	return Place(s.skip(s.start()+int(from), n) - s.start())
}

// At returns the member at a place, which may be in buf, and its score.
func (z *Set) At(place Place, buf *packed.Buffer) ([]byte, float64) {
	if z.IsSmall() {
		at := small(z.bytes).start() + int(place)
		return small(z.bytes).name(at, buf), readScore(z.bytes, at)
	}
	h := z.body.Env().Heap
	return members.Name(h, place), scoreOf(h, place)
}
