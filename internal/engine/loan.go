package engine

import "github.com/sorreldb/sorrel/internal/mem"

// MinLoanBytes is the length from which a string can be lent.
const MinLoanBytes = mem.MinLoanBytes

// Lend keeps a string's Bytes valid and unchanged until giveBack is called, which may be after the transaction.
// It holds up no one: a writer leaves those bytes to the borrower.
func (e *Entry) Lend() (giveBack func()) { return e.record.Lend() }

// Reclaim must come before a string is changed in place. If it is lent, the key gets a copy, and earlier results of
// Bytes become invalid. It may return a *Retry or ErrFull.
func (e *Entry) Reclaim() error {
	if !e.Exists() || !e.record.Lent() {
		return nil
	}
	if err := e.tx.AffordCopy(len(e.Bytes())); err != nil {
		return err
	}
	if err := e.tx.Reserve(len(e.Bytes())); err != nil {
		return err
	}
	twin := e.record.CopyOfBody(e.tx.env.Cache)
	defer unguard(e.tx.guard(e.key.Hash))
	e.record.ReplaceBody(e.tx.env.Cache, twin)
	return nil
}

// chargedOrphans is how much of the strings that only replies still hold is charged to the data. Evicting keys does not
// free those, so they may fill half of what lies between the limit and the end of the process.
func (e *Engine) chargedOrphans(l *Limit) int {
	if l.FatalBytes == 0 {
		return 0
	}
	return max(e.heap.OrphanedBytes()-max(l.FatalBytes-l.Bytes, 0)/2, 0)
}
