package engine

import (
	"bytes"
	"testing"
)

// Whatever decodes must encode to something that decodes the same.
func FuzzFrames(f *testing.F) {
	f.Add(new(Frame).Command(3, "SET").Arg(nil).Arg(make([]byte, 300)).Command(200, "EXPIRE").Int(-17).Bytes())
	f.Add([]byte{0, 0, 200})
	f.Fuzz(func(t *testing.T, frame []byte) {
		for len(frame) > 0 {
			db, args, rest, err := NextCommand(frame, nil)
			if err != nil {
				return
			}
			again := new(Frame).Command(db, string(args[0])).Args(args[1:]).Bytes()
			db2, args2, left, err := NextCommand(again, nil)
			if err != nil || db2 != db || len(left) > 0 || len(args) != len(args2) || !bytes.Equal(bytes.Join(args, []byte{0}), bytes.Join(args2, []byte{0})) {
				t.Fatalf("%q in %d became %q in %d: %v", args, db, args2, db2, err)
			}
			frame = rest
		}
	})
}
