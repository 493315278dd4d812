package cmsgpack

import (
	"math"

	"github.com/sorreldb/sorrel/internal/script/lua"
)

// An unpacker keeps what it is building on Lua's stack, whose limit thus bounds the nesting too.
type unpacker struct {
	s    *lua.State
	rest string
}

// unpack returns up to limit values from an offset, after the offset of the next. With neither, it returns them all.
func unpack(s *lua.State, limit, offset int) int {
	text := s.CheckString(1)
	switch {
	case offset < 0 || limit < 0:
		s.Errorf("Invalid request to unpack with offset of %d and limit of %d.", offset, len(text))
	case offset > len(text):
		s.Errorf("Start offset %d greater than input length %d.", offset, len(text))
	}
	u, all := unpacker{s, text[offset:]}, limit == 0 && offset == 0
	s.Pop(s.Top() - 1)
	count := 0
	for ; u.rest != "" && (all || count < limit); count++ {
		s.Push(u.value())
	}
	if all {
		return count
	}
	if u.rest == "" {
		s.Push(lua.Number(-1))
	} else {
		s.Push(lua.Number(len(text) - len(u.rest)))
	}
	for i := range count {
		s.Push(s.Arg(2 + i))
	}
	return 1 + count
}

func (u *unpacker) take(n uint64) (taken string) {
	if n > uint64(len(u.rest)) {
		u.s.Errorf("Missing bytes in input.")
	}
	taken, u.rest = u.rest[:n], u.rest[n:]
	return taken
}

func (u *unpacker) uint(width uint64) (n uint64) {
	for _, c := range []byte(u.take(width)) {
		n = n<<8 | uint64(c)
	}
	return n
}

func (u *unpacker) value() lua.Value {
	s, tag := u.s, u.uint(1)
	if s.Spend(4); !s.HasRoom(1) {
		s.Errorf("stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)")
	}
	switch {
	case tag < tagFixedMap || tag >= tagFixedNegative:
		return s.NewNumber(float64(int8(tag)))
	case tag < tagFixedArray:
		return u.table(tag-tagFixedMap, false)
	case tag < tagFixedString:
		return u.table(tag-tagFixedArray, true)
	case tag < tagNil:
		return s.CopyString(u.take(tag - tagFixedString))
	case tag == tagNil:
		return lua.Nil
	case tag == tagFalse || tag == tagTrue:
		return lua.Bool(tag == tagTrue)
	case tag == tagFloat32:
		return s.NewNumber(float64(math.Float32frombits(uint32(u.uint(4)))))
	case tag == tagFloat64:
		return s.NewNumber(math.Float64frombits(u.uint(8)))
	case tag-tagUint8 < 4:
		return s.NewNumber(float64(int64(u.uint(1 << (tag - tagUint8))))) // from 2^63 it wraps, as in Redis
	case tag-tagInt8 < 4:
		width := uint64(1) << (tag - tagInt8)
		return s.NewNumber(float64(int64(u.uint(width)<<(64-8*width)) >> (64 - 8*width)))
	case tag-tagString8 < 3:
		return s.CopyString(u.take(u.uint(1 << (tag - tagString8))))
	case tag-tagArray16 < 2:
		return u.table(u.uint(2<<(tag-tagArray16)), true)
	case tag-tagMap16 < 2:
		return u.table(u.uint(2<<(tag-tagMap16)), false)
	}
	s.Errorf("Bad data format in input.")
	return nil
}

func (u *unpacker) table(count uint64, isArray bool) lua.Value {
	s, t := u.s, u.s.NewTable(0, 0)
	if s.Push(t); isArray && !s.HasRoom(1) {
		s.Errorf("stack overflow (in function mp_decode_to_lua_array)")
	}
	for i := range count {
		var key lua.Value
		if isArray {
			key = s.NewNumber(float64(i + 1))
		} else {
			key = u.value()
		}
		s.Push(key)
		t.Set(key, u.value())
		s.Pop(1)
	}
	s.Pop(1)
	return t
}
