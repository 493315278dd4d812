package cmsgpack

import "github.com/sorreldb/sorrel/internal/script/lua"

// The first byte of a value. A fixed form holds a small count in its low bits, and the other forms of a type follow
// the one named here, each twice as wide as the last.
const (
	tagFixedMap      = 0x80
	tagFixedArray    = 0x90
	tagFixedString   = 0xa0
	tagNil           = 0xc0
	tagFalse         = 0xc2
	tagTrue          = 0xc3
	tagFloat32       = 0xca
	tagFloat64       = 0xcb
	tagUint8         = 0xcc
	tagInt8          = 0xd0
	tagString8       = 0xd9
	tagArray16       = 0xdc
	tagMap16         = 0xde
	tagFixedNegative = 0xe0
)

// Open returns the library.
func Open(s *lua.State) *lua.Table {
	t := s.NewLibrary([]lua.Export{
		{Name: "pack", Func: pack},
		{Name: "unpack", Func: func(s *lua.State) int { return unpack(s, 0, 0) }},
		{Name: "unpack_one", Func: func(s *lua.State) int { return unpack(s, 1, s.OptInt(2, 0)) }},
		{Name: "unpack_limit", Func: func(s *lua.State) int { return unpack(s, s.CheckInt(2), s.OptInt(3, 0)) }},
	})
	t.SetField("_NAME", lua.String("cmsgpack"))
	t.SetField("_VERSION", lua.String("lua-cmsgpack 0.4.0"))
	return t
}
