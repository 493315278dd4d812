package cmsgpack

import (
	"math"

	"github.com/sorreldb/sorrel/internal/script/lua"
)

// maxPackDepth is where a table is packed as nil, which also ends a cycle.
const maxPackDepth = 16

type packer struct {
	s   *lua.State
	buf []byte
}

func pack(s *lua.State) int {
	if s.Top() == 0 {
		s.ArgError(0, "MessagePack pack needs input.")
	}
	p := packer{s: s}
	for i := range s.Top() {
		p.value(s.Arg(i+1), 0)
	}
	return s.Return(s.NewString(p.buf))
}

// put writes a tag and the low bytes of n.
func (p *packer) put(tag byte, n uint64, width int) {
	p.buf = append(p.s.Grow(p.buf, 1+width), tag)
	for shift := 8 * (width - 1); shift >= 0; shift -= 8 {
		p.buf = append(p.buf, byte(n>>shift))
	}
}

// putNarrowest writes n in the first form that holds magnitude, starting from one of a given width.
func (p *packer) putNarrowest(tag byte, width int, n, magnitude uint64) {
	for width < 8 && magnitude>>(8*width) != 0 {
		tag, width = tag+1, 2*width
	}
	p.put(tag, n, width)
}

func (p *packer) header(count int, fixedTag byte, fixedBelow int, tag byte, width int) {
	if count < fixedBelow {
		p.put(fixedTag|byte(count), 0, 0)
	} else {
		p.putNarrowest(tag, width, uint64(count), uint64(count))
	}
}

func (p *packer) value(v lua.Value, depth int) {
	p.s.Spend(4)
	switch v := v.(type) {
	case lua.String:
		p.header(len(v), tagFixedString, 32, tagString8, 1)
		p.buf = append(p.s.Grow(p.buf, len(v)), v...)
	case lua.Number:
		p.number(float64(v))
	case lua.Bool:
		if v {
			p.put(tagTrue, 0, 0)
		} else {
			p.put(tagFalse, 0, 0)
		}
	case *lua.Table:
		p.table(v, depth)
	default:
		p.put(tagNil, 0, 0)
	}
}

func (p *packer) number(f float64) {
	switch n := lua.ToInteger(f); {
	case float64(n) != f && float64(float32(f)) == f:
		p.put(tagFloat32, uint64(math.Float32bits(float32(f))), 4)
	case float64(n) != f:
		p.put(tagFloat64, math.Float64bits(f), 8)
	case -32 <= n && n < tagFixedMap:
		p.put(byte(n), 0, 0)
	case n > 0:
		p.putNarrowest(tagUint8, 1, uint64(n), uint64(n))
	default:
		p.putNarrowest(tagInt8, 1, uint64(n), uint64(^n)<<1)
	}
}

func (p *packer) table(t *lua.Table, depth int) {
	if depth == maxPackDepth {
		p.put(tagNil, 0, 0)
		return
	}
	count, isArray := measure(t)
	if isArray {
		p.header(count, tagFixedArray, 16, tagArray16, 2)
		for i := range count {
			p.value(t.At(i+1), depth+1)
		}
		return
	}
	p.header(count, tagFixedMap, 16, tagMap16, 2)
	for key, v := range t.All {
		p.value(key, depth+1)
		p.value(v, depth+1)
	}
}

// measure counts a table's keys, and reports whether they are just 1 to that count.
func measure(t *lua.Table) (count int, isArray bool) {
	highest := 0.0
	for key := range t.All {
		count++
		if n, _ := key.(lua.Number); n >= 1 && math.Floor(float64(n)) == float64(n) {
			highest = max(highest, float64(n))
		} else {
			highest = math.Inf(1)
		}
	}
	return count, highest == float64(count)
}
