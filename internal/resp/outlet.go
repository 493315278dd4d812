package resp

import "github.com/sorreldb/sorrel/internal/piecewise"

// Outlet is a way for the start of a reply to reach its client without being copied.
type Outlet interface {
	// Send returns how many of the bytes have left, which is none unless a journal position is settled. It does not wait.
	Send(b []byte, position int64) int
}

// BulkAtOnce is Bulk for a long string that is the whole reply, and that will not be taken back. What the Outlet takes is
// left out of Buf. That is never the end, so the client does not have its reply before the command is over.
func (w *Writer) BulkAtOnce(b []byte, position int64) {
	if w.Outlet == nil || len(w.Buf) > 0 {
		w.Bulk(b)
		return
	}
	if !w.makeRoom(len(b)) {
		return
	}
	w.header('$', int64(len(b)))
	if w.Buf = append(w.Buf[:0], w.Buf[w.Outlet.Send(w.Buf, position):]...); len(w.Buf) == 0 {
		b = b[w.Outlet.Send(b, position):]
	}
	at := len(w.Buf)
	w.Buf = append(w.Buf[:at+len(b)], "\r\n"...)
	piecewise.Copy(w.Buf[at:], b)
}
