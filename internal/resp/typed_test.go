package resp

import (
	"math"
	"strings"
	"testing"
)

func writeEveryKind(w *Writer) {
	w.OK()
	w.Status("two\r\nlines")
	w.Error("ERR no")
	w.Int(math.MinInt64)
	w.IntText([]byte("-42"))
	w.Bulk(nil)
	w.Bulk([]byte(strings.Repeat("x", 300)))
	w.BulkString("a\r\nb")
	w.BulkInt(7)
	w.Double(0.1)
	w.Double(math.Inf(-1))
	w.DoubleText([]byte("2.5"))
	w.BigNumber("12345678901234567890")
	w.Bool(true)
	w.Bool(false)
	w.Text("report")
	w.Null()
	start := w.Mark()
	w.Set(3)
	w.Rewind(start)
	w.Map(1)
	w.Set(2)
	w.InsertAt(start, func() { w.Array(1000) })
}

func TestTypedValuesSayWhatTheProtocolDoes(t *testing.T) {
	for _, resp3 := range []bool{false, true} {
		direct, typed, replayed := Writer{RESP3: resp3}, Writer{RESP3: resp3, Typed: true}, Writer{RESP3: resp3}
		writeEveryKind(&direct)
		writeEveryKind(&typed)
		for rest := typed.Buf; len(rest) > 0; {
			var v Value
			switch v, rest = NextValue(rest); v.Kind {
			case KindStatus, KindError, KindBool, KindBigNumber:
				replayed.line(byte(v.Kind), string(v.Text))
			case KindBulk:
				replayed.Bulk(v.Text)
			case KindVerbatim:
				replayed.Verbatim(string(v.Text[:3]), string(v.Text[4:]))
			case KindDouble:
				replayed.Double(v.Double())
			case KindNull:
				replayed.Null()
			default:
				replayed.header(byte(v.Kind), v.N)
			}
		}
		if string(replayed.Buf) != string(direct.Buf) {
			t.Errorf("RESP3 %v:\n got %q\nwant %q", resp3, replayed.Buf, direct.Buf)
		}
	}
}
