package command

import (
	"bytes"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/engine"
)

// However a stream is cut, the same units are found in it.
func FuzzPrimarysStream(f *testing.F) {
	const set, multi, exec = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\nv\r\n", "*1\r\n$5\r\nMULTI\r\n", "*1\r\n$4\r\nexec\r\n"
	f.Add([]byte(set+"\n"+multi+set+"*2\r\n$6\r\nSELECT\r\n$1\r\n3\r\n\n"+set+exec+set), uint8(0))
	f.Add([]byte(multi+strings.Repeat(set, 100)+exec+multi+multi), uint8(6))
	in := newSocketless(f).Instance
	parse := func(stream []byte, step int) (commands, done int) {
		b := streamBatch{table: in.declared, databases: 16}
		for end := 0; end < len(stream); {
			for end = min(end+step, len(stream)); b.mayBeWhole(stream[done:end]); {
				x := in.Borrow()
				err := b.fill(x, stream[done:end], 0, engine.Alone)
				x.Start()
				x.Finish()
				if in.Return(x); err != nil {
					return commands, done
				} else if len(b.units) == 0 {
					break
				}
				commands, done = commands+b.units[0].end, done+b.units[0].byteEnd
			}
		}
		return commands, done
	}
	f.Fuzz(func(t *testing.T, stream []byte, step uint8) {
		wantCommands, wantDone := parse(bytes.Clone(stream), len(stream))
		if commands, done := parse(stream, int(step)+1); commands != wantCommands || done != wantDone {
			t.Errorf("in pieces it has %d commands in %d bytes, and whole %d in %d", commands, done, wantCommands, wantDone)
		}
	})
}
