package stream

import (
	"math"
	"strconv"

	"github.com/sorreldb/sorrel/internal/number"
)

// ID names an entry: a time in milliseconds, and a sequence number within it. No entry has the zero ID.
type ID struct{ Ms, Seq uint64 }

// MaxIDLen is the length of the longest printed ID.
const MaxIDLen = 41

// MaxID returns the greatest ID.
func MaxID() ID { return ID{math.MaxUint64, math.MaxUint64} }

// Less reports whether id comes before other.
func (id ID) Less(other ID) bool { return id.Ms < other.Ms || id.Ms == other.Ms && id.Seq < other.Seq }

// IsZero reports whether id is 0-0.
func (id ID) IsZero() bool { return id == ID{} }

// Next returns the following ID, and false if there is none.
func (id ID) Next() (ID, bool) {
	if id.Seq++; id.Seq == 0 {
		id.Ms++
	}
	return id, !id.IsZero()
}

// Prev returns the preceding ID, and false if there is none.
func (id ID) Prev() (ID, bool) {
	if id.Seq == 0 {
		return ID{id.Ms - 1, math.MaxUint64}, id.Ms != 0
	}
	return ID{id.Ms, id.Seq - 1}, true
}

// AppendTo appends the ID's text. It may scribble on spare capacity.
func (id ID) AppendTo(dst []byte) []byte {
	if (id.Ms|id.Seq)>>63 != 0 {
		return strconv.AppendUint(append(strconv.AppendUint(dst, id.Ms, 10), '-'), id.Seq, 10)
	}
	return number.AppendInt(append(number.AppendInt(dst, int64(id.Ms)), '-'), int64(id.Seq))
}

func (id ID) String() string { return string(id.AppendTo(nil)) }
