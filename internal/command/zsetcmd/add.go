package zsetcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

const (
	errZaddNXAndXX    handler.Error = "ERR XX and NX options at the same time are not compatible"
	errZaddComparison handler.Error = "ERR GT, LT, and/or NX options at the same time are not compatible"
	errZaddIncrPairs  handler.Error = "ERR INCR option supports a single increment-element pair"
	errScoreIsNaN     handler.Error = "ERR resulting score is not a number (NaN)"
)

// zaddRequest is what follows the key in ZADD and ZINCRBY.
type zaddRequest struct {
	rule       zset.Rule
	countMoved bool
	pairs      [][]byte
}

func (r *zaddRequest) parse(args [][]byte) error {
	for len(args) > 0 && r.takeOption(args[0]) {
		args = args[1:]
	}
	r.pairs = args
	switch exclusive := r.rule & (zset.OnlyNew | zset.OnlyGreater | zset.OnlyLess); {
	case len(args) == 0 || len(args)%2 != 0:
		return handler.ErrSyntax
	case r.rule&zset.OnlyNew != 0 && r.rule&zset.OnlyExisting != 0:
		return errZaddNXAndXX
	case exclusive&(exclusive-1) != 0:
		return errZaddComparison
	case r.rule&zset.Increment != 0 && len(args) > 2:
		return errZaddIncrPairs
	}
	return nil
}

func (r *zaddRequest) takeOption(word []byte) bool {
	switch {
	case len(word) == 0 || word[0] <= '9': // most scores
		return false
	case handler.Is(word, "nx"):
		r.rule |= zset.OnlyNew
	case handler.Is(word, "xx"):
		r.rule |= zset.OnlyExisting
	case handler.Is(word, "gt"):
		r.rule |= zset.OnlyGreater
	case handler.Is(word, "lt"):
		r.rule |= zset.OnlyLess
	case handler.Is(word, "incr"):
		r.rule |= zset.Increment
	case handler.Is(word, "ch"):
		r.countMoved = true
	default:
		return false
	}
	return true
}

func zadd(c *handler.Call) error    { return addScores(c, 0) }
func zincrby(c *handler.Call) error { return addScores(c, zset.Increment) }

func addScores(c *handler.Call, rule zset.Rule) error {
	r := zaddRequest{rule: rule}
	if err := r.parse(c.Args[2:]); err != nil {
		return err
	}
	scores := make([]float64, 0, 16)
	for i := 0; i < len(r.pairs); i += 2 {
		score, ok := number.ParseFloat(r.pairs[i])
		if !ok {
			return handler.ErrNotFloat
		}
		scores = append(scores, score)
	}
	return r.run(c, scores)
}

// run gives each pair's member its score, and replies.
func (r *zaddRequest) run(c *handler.Call, scores []float64) error {
	e, err := c.Write(0, keyspace.SortedSet)
	if err != nil {
		return err
	}
	limits := zsetLimits(c)
	if err := affordScoring(c, e, len(scores), limits); err != nil {
		return err
	}
	outcomes, last := r.apply(e, scores, limits)
	changes, event := outcomes[zset.Added]+outcomes[zset.Moved], "zadd"
	if r.rule&zset.Increment != 0 {
		event = "zincr"
	}
	if changes > 0 {
		e.Changed(event)
	}
	switch {
	case r.rule&zset.Increment == 0 && r.countMoved:
		c.Reply.Count(changes)
	case r.rule&zset.Increment == 0:
		c.Reply.Count(outcomes[zset.Added])
	case outcomes[zset.NotANumber] > 0:
		return errScoreIsNaN
	case outcomes[zset.Refused] > 0:
		c.Reply.Null()
	default:
		c.Reply.Double(last)
	}
	return nil
}

// affordScoring announces the work of giving scores to n members.
func affordScoring(c *handler.Call, e *engine.Entry, n int, limits zset.Limits) error {
	if !e.Exists() {
		return c.AffordFilling(0, n, limits.Members)
	}
	var z zset.Set
	z.Attach(e)
	if err := affordZsetLookups(c, e, n); err != nil || !z.IsSmall() {
		return err
	}
	return c.AffordFilling(z.Len(), n, limits.Members)
}

// apply returns how many members had each outcome, and the last one's score.
func (r *zaddRequest) apply(e *engine.Entry, scores []float64, limits zset.Limits) (outcomes [zset.Moved + 1]int, last float64) {
	if !e.Exists() {
		if r.rule&zset.OnlyExisting != 0 {
			outcomes[zset.Refused] = len(scores)
			return outcomes, 0
		}
		e.Set(keyspace.SortedSet, make([]byte, zset.EmptyBytes), keyspace.NoExpiry)
	}
	var z zset.Set
	z.Attach(e)
	z.Reserve(len(scores), limits)
	for i, score := range scores {
		var outcome zset.Outcome
		last, outcome = z.Update(r.pairs[2*i+1], score, r.rule, limits)
		outcomes[outcome]++
	}
	return outcomes, last
}
