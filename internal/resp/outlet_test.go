package resp

import "testing"

// narrowOutlet takes only so many bytes.
type narrowOutlet struct {
	sent []byte
	room int
}

func (o *narrowOutlet) Send(b []byte, _ int64) int {
	n := min(len(b), o.room-len(o.sent))
	o.sent = append(o.sent, b[:n]...)
	return n
}

func TestWhatAnOutletLeavesIsTheRestOfTheReply(t *testing.T) {
	const want = "$10\r\n0123456789\r\n"
	for room := range len(want) + 1 {
		o := &narrowOutlet{room: room}
		w := Writer{Outlet: o}
		if w.BulkAtOnce([]byte("0123456789"), 0); string(o.sent)+string(w.Buf) != want || len(w.Buf) < len("\r\n") {
			t.Errorf("%q was sent, and %q left", o.sent, w.Buf)
		}
	}
}
