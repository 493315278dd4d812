package resp

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/number"
)

// Reply is a whole value on Go's heap, which shares no memory with the server.
type Reply struct {
	Kind Kind
	// N is an integer, or the bits of a double.
	N    int64
	Text string
	// Items are an aggregate's elements. A map's keys and values alternate.
	Items []Reply
}

// Double returns the number in a reply of KindDouble.
func (r Reply) Double() float64 { return Value{N: r.N}.Double() }

// ReadTyped copies what a Typed Writer has written for one request. Several values, as SUBSCRIBE gives, become an
// array, and none a null.
func ReadTyped(buf []byte) (r Reply) {
	if len(buf) == 0 {
		return Reply{Kind: KindNull}
	}
	if buf = r.readTyped(buf); len(buf) == 0 {
		return r
	}
	items := []Reply{r}
	for len(buf) > 0 {
		buf = r.readTyped(buf)
		items = append(items, r)
	}
	return Reply{Kind: KindArray, Items: items}
}

func (r *Reply) readTyped(buf []byte) (rest []byte) {
	v, rest := NextValue(buf)
	*r = Reply{Kind: v.Kind}
	switch v.Kind {
	case KindInt, KindDouble:
		r.N = v.N
	case KindMap:
		r.Items = make([]Reply, 2*v.N)
	case KindArray, KindSet, KindPush:
		r.Items = make([]Reply, v.N)
	default:
		r.Text = string(v.Text)
	}
	for i := range r.Items {
		rest = r.Items[i].readTyped(rest)
	}
	return rest
}

// ReadPush copies the first of some frames that the server has pushed, which are always in the protocol's text, and
// returns its size. That is 0 if the frame is not all there.
func ReadPush(frames []byte) (r Reply, size int) {
	line, rest, whole := bytes.Cut(frames, []byte("\r\n"))
	if !whole || len(line) == 0 {
		return Reply{}, 0
	}
	r.Kind, size = Kind(line[0]), len(frames)-len(rest)
	n, _ := number.ParseInt(line[1:])
	switch {
	case r.Kind == KindInt:
		r.N = n
	case r.Kind != KindBulk && r.Kind != KindArray && r.Kind != KindPush:
		r.Text = string(line[1:])
	case n < 0:
		r.Kind = KindNull
	case n > int64(len(rest)) || r.Kind == KindBulk && n+2 > int64(len(rest)):
		return Reply{}, 0
	case r.Kind == KindBulk:
		r.Text, size = string(rest[:n]), size+int(n)+2
	default:
		for range n {
			item, itemSize := ReadPush(frames[size:])
			if itemSize == 0 {
				return Reply{}, 0
			}
			r.Items, size = append(r.Items, item), size+itemSize
		}
	}
	return r, size
}
