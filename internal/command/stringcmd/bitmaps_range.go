package stringcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/bitmap"
)

// bitRange is a range as BITCOUNT and BITPOS are given it. Negative ends count from the back.
type bitRange struct {
	first, last int64
	unitBits    int64
}

func wholeBitmap() bitRange { return bitRange{first: 0, last: -1, unitBits: 8} }

func (r *bitRange) parseUnit(word []byte) error {
	if handler.Is(word, "bit") {
		r.unitBits = 1
	} else if !handler.Is(word, "byte") {
		return handler.ErrSyntax
	}
	return nil
}

// in returns the range's bits, or false if it has none. As in GETRANGE, an end before the front is the front.
func (r bitRange) in(bits []byte) (bitmap.Range, bool) {
	length := int64(len(bits)) * 8 / r.unitBits
	if r.first < 0 {
		r.first = max(r.first+length, 0)
	}
	if r.last < 0 {
		r.last = max(r.last+length, 0)
	}
	r.last = min(r.last, length-1)
	return bitmap.Range{First: r.first * r.unitBits, Last: (r.last+1)*r.unitBits - 1}, r.first <= r.last
}

func parseBitcountRange(c *handler.Call) (r bitRange, err error) {
	if r = wholeBitmap(); len(c.Args) == 2 {
		return r, nil
	}
	if len(c.Args) != 4 && len(c.Args) != 5 {
		return r, handler.ErrSyntax
	}
	if r.first, err = c.Int(2); err != nil {
		return r, err
	}
	if r.last, err = c.Int(3); err == nil && len(c.Args) == 5 {
		err = r.parseUnit(c.Args[4])
	}
	return r, err
}

func bitcount(c *handler.Call) error {
	r, err := parseBitcountRange(c)
	if err != nil {
		return err
	}
	e, err := c.Read(0, keyspace.String)
	if err != nil {
		return err
	}
	bits := stringOf(e)
	span, ok := r.in(bits)
	if !ok || r.last < r.first && r.first < 0 {
		c.Reply.Int(0)
		return nil
	}
	if err := c.Tx.AffordCopy(len(span.Bytes(bits)) / 2); err != nil {
		return err
	}
	c.Reply.Int(bitmap.Count(bits, span))
	return nil
}

// parseBitposRange checks the unit before the end, as Redis does.
func parseBitposRange(c *handler.Call) (r bitRange, err error) {
	if r = wholeBitmap(); len(c.Args) > 6 {
		return r, handler.ErrSyntax
	}
	if len(c.Args) > 3 {
		r.first, err = c.Int(3)
	}
	if err == nil && len(c.Args) > 5 {
		err = r.parseUnit(c.Args[5])
	}
	if err == nil && len(c.Args) > 4 {
		r.last, err = c.Int(4)
	}
	return r, err
}

func bitpos(c *handler.Call) error {
	bit, err := c.Int(2)
	if err != nil {
		return err
	}
	if bit != 0 && bit != 1 {
		return handler.Error("ERR The bit argument must be 1 or 0.")
	}
	r, err := parseBitposRange(c)
	if err != nil {
		return err
	}
	e, err := c.Read(0, keyspace.String)
	if err != nil {
		return err
	}
	at := int64(-1)
	if span, ok := r.in(stringOf(e)); ok {
		at, err = findBit(c, e.Bytes(), span, bit == 1)
		if openEnded := len(c.Args) < 5; at < 0 && bit == 0 && openEnded {
			at = span.Last + 1
		}
	} else if !e.Exists() && bit == 0 {
		at = 0
	}
	c.Reply.Int(at)
	return err
}

// findBit announces its work a piece at a time, so that an early bit of a huge string is found on the loop.
func findBit(c *handler.Call, bits []byte, span bitmap.Range, on bool) (int64, error) {
	const pieceBits = engine.ShortBytes / 4 * 8
	for first := span.First; first <= span.Last; first += pieceBits {
		piece := bitmap.Range{First: first, Last: min(first+pieceBits-1, span.Last)}
		if at := bitmap.Find(bits, piece, on); at >= 0 {
			return at, c.Tx.AffordBytes(int(at-first) / 8)
		}
		if err := c.Tx.AffordBytes(len(piece.Bytes(bits))); err != nil {
			return 0, err
		}
	}
	return -1, nil
}
