package elements

import (
	"math"
	"math/rand/v2"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/members"
)

// A negative count asks for a reply whose size no stored data bounds. These do.
const (
	maxRepeatedDraws      = 1 << 24
	maxRepeatedDrawsBytes = 512 << 20
)

const (
	errSamplePairsCount handler.Error = "ERR value is out of range"
	errSampleTooLarge   handler.Error = "ERR value is out of range, a negative count may draw at most 16777216 elements or 512 MB"
)

// parseSampleOptions is what follows the key in SRANDMEMBER, HRANDFIELD and ZRANDMEMBER.
type sampleOptions struct {
	count      int
	repeats    bool
	withValues bool
}

func parseSampleOptions(c *handler.Call, valuesWord string) (sampleOptions, error) {
	if valuesWord == "" && len(c.Args) > 3 {
		return sampleOptions{}, handler.ErrSyntax
	}
	n, err := c.Int(2)
	magnitude := max(n, -n)
	o := sampleOptions{count: int(min(magnitude, math.MaxInt)), repeats: n < 0, withValues: len(c.Args) > 3}
	switch {
	case err != nil:
	case n == math.MinInt64:
		err = handler.ErrMagnitude
	case len(c.Args) > 4 || o.withValues && !handler.Is(c.Args[3], valuesWord):
		err = handler.ErrSyntax
	case o.withValues && magnitude > math.MaxInt64/2:
		err = errSamplePairsCount
	}
	return o, err
}

// Sample is SRANDMEMBER, HRANDFIELD and ZRANDMEMBER. valuesWord is the option, in lower case, that asks
// for values or scores too, if there is one. open is called only if the key exists.
func Sample[E Collection](c *handler.Call, kind keyspace.Kind, valuesWord string, open func(*engine.Entry) E) (err error) {
	var o sampleOptions
	counted := len(c.Args) > 2
	if counted {
		if o, err = parseSampleOptions(c, valuesWord); err != nil {
			return err
		}
	}
	e, err := c.Read(0, kind)
	switch {
	case err != nil:
		return err
	case e.Exists() && counted:
		return replySample(c, open(e), o)
	case e.Exists():
		all := open(e)
		if err := affordDraws(c, all, 1); err != nil {
			return err
		}
		return all.Write(c, DrawOne(all), false)
	case counted:
		c.Reply.Array(0)
	default:
		c.Reply.Null()
	}
	return nil
}

func replySample[E Collection](c *handler.Call, all E, o sampleOptions) error {
	if !o.repeats {
		o.count = min(o.count, all.Size())
	} else if o.count > maxRepeatedDraws {
		return errSampleTooLarge
	}
	if err := affordDraws(c, all, o.count); err != nil {
		return err
	}
	start := c.Reply.Mark()
	if o.withValues {
		c.Reply.Pairs(o.count)
	} else {
		c.Reply.Array(o.count)
	}
	write := func(at Place) error {
		if o.repeats && c.Reply.Mark()-start > maxRepeatedDrawsBytes {
			return errSampleTooLarge
		}
		if o.withValues {
			c.Reply.Pair()
		}
		return all.Write(c, at, o.withValues)
	}
	if o.repeats {
		return drawRepeated(all, o.count, write)
	}
	return DrawDistinct(all, o.count, write)
}

// affordDraws announces count draws. Any number of them may walk the whole of a compact form.
func affordDraws[E Collection](c *handler.Call, all E, count int) error {
	if _, large := all.Large(); !large {
		count = max(count, all.Size())
	}
	return c.Tx.Afford(count)
}

// DrawOne returns an element chosen uniformly.
func DrawOne[E Collection](all E) Place {
	if t, large := all.Large(); large {
		return t.Random()
	}
	return all.Skip(0, rand.IntN(all.Size()))
}

// drawRepeated visits count elements, each chosen uniformly from all.
func drawRepeated[E Collection](all E, count int, visit func(Place) error) error {
	t, large := all.Large()
	draw := t.Random
	if !large {
		places := make([]Place, 1, 128)
		for range all.Size() - 1 {
			places = append(places, all.Skip(places[len(places)-1], 1))
		}
		draw = func() Place { return places[rand.IntN(len(places))] }
	}
	for range count {
		if err := visit(draw()); err != nil {
			return err
		}
	}
	return nil
}

// selection decides, for each element in turn, whether it is in a uniformly chosen subset (Knuth's Algorithm S).
type selection struct{ wanted, left int }

func (s *selection) takesNext() bool {
	taken := s.wanted == s.left || rand.IntN(s.left) < s.wanted
	if s.left--; taken {
		s.wanted--
	}
	return taken
}

// DrawDistinct visits a uniformly chosen subset of count elements, which is at most all of them. Those of a
// compact form come in its order.
func DrawDistinct[E Collection](all E, count int, visit func(Place) error) error {
	if t, large := all.Large(); large {
		return drawEntries(t, count, visit)
	}
	for s, at := (selection{count, all.Size()}), Place(0); s.wanted > 0; at = all.Skip(at, 1) {
		if s.takesNext() {
			if err := visit(at); err != nil {
				return err
			}
		}
	}
	return nil
}

func drawEntries(t members.Table, count int, visit func(Place) error) error {
	// Past this share of the table, one walk is cheaper than drawing at random and remembering what came.
	const walkShare = 8
	if count > t.Len()/walkShare {
		s := selection{count, t.Len()}
		for at := range t.All() {
			if s.takesNext() {
				if err := visit(at); err != nil {
					return err
				}
			}
		}
		return nil
	}
	for drawn := make(map[Place]bool, count); len(drawn) < count; {
		if at := t.Random(); !drawn[at] {
			drawn[at] = true
			if err := visit(at); err != nil {
				return err
			}
		}
	}
	return nil
}
