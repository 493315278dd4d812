package resp

// Loan is a long string that is part of a Writer's output without being in its buffer.
type Loan struct {
	// At is where in the buffer it belongs.
	At    Mark
	Bytes []byte
	// GiveBack must be called once, when Bytes are no longer needed.
	GiveBack func()
}

// MayBorrow reports whether BulkOnLoan may be called.
func (w *Writer) MayBorrow() bool { return w.TakesLoans && w.Loan == nil }

// BulkOnLoan is Bulk without the copy. Nothing may be inserted before it.
func (w *Writer) BulkOnLoan(b []byte, giveBack func()) {
	w.header('$', int64(len(b)))
	w.Loan = &Loan{w.Mark(), b[:len(b):len(b)], giveBack}
	w.Buf = append(w.Buf, "\r\n"...)
}
