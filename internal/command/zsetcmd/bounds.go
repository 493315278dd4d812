package zsetcmd

import (
	"bytes"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

const (
	errScoreBound    handler.Error = "ERR min or max is not a float"
	errNameBound     handler.Error = "ERR min or max not valid string range item"
	errLimitByRank   handler.Error = "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX"
	errScoresWithLex handler.Error = "ERR syntax error, WITHSCORES not supported in combination with BYLEX"
)

// zsetAxis is what the ends of a range are.
type zsetAxis uint8

const (
	// byOption leaves the axis and the direction to ZRANGE's options.
	byOption zsetAxis = iota
	byRank
	byScore
	byLex
)

// zsetRange is a request for a run of a sorted set's members.
type zsetRange struct {
	axis       zsetAxis
	reverse    bool
	withScores bool
	// The window of LIMIT. A negative count has no end.
	offset, count int64

	ranks  handler.IndexRange
	scores [2]zset.ScoreBound
	names  [2]zset.NameBound
}

// parse reads the two ends from Args[at] on, and the options after them. The axis and direction must be set.
func (r *zsetRange) parse(c *handler.Call, at int, stores bool) error {
	r.count = -1
	if len(c.Args) > at+2 || r.axis == byOption {
		if err := r.parseOptions(c, at+2, stores); err != nil {
			return err
		}
	}
	low, high := c.Args[at], c.Args[at+1]
	if r.reverse {
		low, high = high, low
	}
	var err error
	switch {
	case r.axis == byRank:
		r.ranks, err = c.IndexRange(at)
	case r.axis == byScore && (!parseScoreBound(&r.scores[0], low) || !parseScoreBound(&r.scores[1], high)):
		err = errScoreBound
	case r.axis == byLex && (!parseNameBound(&r.names[0], low) || !parseNameBound(&r.names[1], high)):
		err = errNameBound
	}
	return err
}

func (r *zsetRange) parseOptions(c *handler.Call, first int, stores bool) (err error) {
	mayReverse := r.axis == byOption
	for i := first; i < len(c.Args); i++ {
		switch option := c.Args[i]; {
		case handler.Is(option, "withscores") && !stores:
			r.withScores = true
		case handler.Is(option, "limit") && i+2 < len(c.Args):
			if r.offset, err = c.Int(i + 1); err == nil {
				r.count, err = c.Int(i + 2)
			}
			if i += 2; err != nil {
				return err
			}
		case handler.Is(option, "rev") && mayReverse && !r.reverse:
			r.reverse = true
		case handler.Is(option, "byscore") && r.axis == byOption:
			r.axis = byScore
		case handler.Is(option, "bylex") && r.axis == byOption:
			r.axis = byLex
		default:
			return handler.ErrSyntax
		}
	}
	if r.axis == byOption {
		r.axis = byRank
	}
	switch {
	case r.axis == byRank && r.count != -1:
		return errLimitByRank
	case r.axis == byLex && r.withScores:
		return errScoresWithLex
	}
	return nil
}

func parseScoreBound(b *zset.ScoreBound, arg []byte) (ok bool) {
	if b.Exclusive = len(arg) > 0 && arg[0] == '('; b.Exclusive {
		arg = arg[1:]
	}
	b.Score, ok = number.ParseBound(arg)
	return ok
}

func parseNameBound(b *zset.NameBound, arg []byte) bool {
	if len(arg) > 0 && (arg[0] == '(' || arg[0] == '[') {
		b.Name, b.Exclusive = arg[1:], arg[0] == '('
		return true
	}
	switch sign, _, _ := bytes.Cut(arg, []byte{0}); string(sign) {
	case "-":
		b.Infinite = -1
	case "+":
		b.Infinite = +1
	}
	return b.Infinite != 0
}

// in returns the members that the request picks from a set.
func (r *zsetRange) in(z *zset.Set) (span zset.Span) {
	switch r.axis {
	case byScore:
		span = z.ScoreSpan(r.scores[0], r.scores[1])
	case byLex:
		enough := z.Len()
		if r.offset >= 0 && r.count >= 0 && r.count < int64(enough)-r.offset {
			enough = int(r.offset + r.count)
		}
		span = z.NameSpan(r.names[0], r.names[1], enough, r.reverse)
	default:
		first, count := r.ranks.Within(z.Len())
		return z.Whole().Part(first, count, r.reverse)
	}
	if r.offset < 0 || r.offset >= int64(span.Count) {
		return zset.Span{}
	}
	count := int64(span.Count) - r.offset
	if r.count >= 0 {
		count = min(count, r.count)
	}
	return span.Part(int(r.offset), int(count), r.reverse)
}
