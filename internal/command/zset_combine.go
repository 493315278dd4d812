package command

import (
	"cmp"
	"iter"
	"math"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/value/members"
	sets "github.com/sorreldb/sorrel/internal/value/set"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

const errWeightNotFloat replyError = "ERR weight value is not a float"

type zsetOperation uint8

const (
	zsetUnion zsetOperation = iota
	zsetInter
	zsetDiff
)

// zsetOutput is what becomes of a combination's result.
type zsetOutput uint8

const (
	zsetReplied zsetOutput = iota
	zsetStored
	zsetCounted
)

// zsetCombination is a request to ZUNION or one of its relatives.
type zsetCombination struct {
	operation  zsetOperation
	output     zsetOutput
	entries    []*engine.Entry
	inputs     []zset.Input // one for each entry
	aggregate  zset.Aggregate
	withScores bool
	limit      int
}

func zcombine(operation zsetOperation, output zsetOutput) func(*Call) error {
	return func(c *Call) error {
		z := zsetCombination{operation: operation, output: output}
		if err := z.parse(c); err != nil {
			return err
		}
		if err := z.afford(c.Tx); err != nil {
			return err
		}
		if output == zsetCounted {
			c.Reply.Count(zset.CountCommon(z.inputs, z.limit))
			return nil
		}
		var result *zset.Result
		switch env := c.Tx.Env(); operation {
		case zsetUnion:
			result = zset.Union(env, z.inputs, z.aggregate)
		case zsetInter:
			result = zset.Intersection(env, z.inputs, z.aggregate)
		case zsetDiff:
			result = zset.Difference(env, z.inputs)
		}
		if output == zsetStored {
			c.storeResult(0, keyspace.SortedSet, c.Name(), result.Body(c.zsetLimits()))
			return nil
		}
		defer result.Free()
		form := c.startMembers(result.Len(), z.withScores)
		for member, score := range result.All() {
			if form == memberInArray {
				c.Reply.Array(2)
			}
			if c.Reply.Bulk(member); form != memberAlone {
				c.Reply.Double(score)
			}
		}
		return nil
	}
}

// parse also looks up the inputs, since Redis reports a wrong type before a bad option.
func (z *zsetCombination) parse(c *Call) error {
	firstKey := 0
	if z.output == zsetStored {
		firstKey = 1
	}
	keys, err := c.Int(firstKey + 1)
	rest := c.Args[firstKey+2:]
	switch {
	case err != nil:
		return err
	case keys < 1:
		return errorf("ERR at least 1 input key is needed for '%s' command", c.Name())
	case keys > int64(len(rest)):
		return errSyntax
	}
	for i := firstKey; i < len(c.Keys); i++ {
		e := c.Tx.Read(&c.Keys[i])
		source, err := zsetSource(e)
		if err != nil {
			return err
		}
		z.entries, z.inputs = append(z.entries, e), append(z.inputs, zset.Input{Source: source, Weight: 1})
	}
	for rest = rest[keys:]; len(rest) > 0 && err == nil; {
		rest, err = z.parseOption(rest[0], rest[1:])
	}
	return err
}

// parseOption returns the arguments after the option's own.
func (z *zsetCombination) parseOption(option []byte, rest [][]byte) ([][]byte, error) {
	switch weighs := z.operation != zsetDiff && z.output != zsetCounted; {
	case is(option, "weights") && weighs && len(rest) >= len(z.inputs):
		for i := range z.inputs {
			var ok bool
			if z.inputs[i].Weight, ok = number.ParseFloat(rest[i]); !ok {
				return nil, errWeightNotFloat
			}
		}
		return rest[len(z.inputs):], nil
	case is(option, "aggregate") && weighs && len(rest) > 0:
		for aggregate, word := range [...]string{zset.Sum: "sum", zset.Min: "min", zset.Max: "max", zset.Count: "count"} {
			if is(rest[0], word) {
				z.aggregate = zset.Aggregate(aggregate)
				return rest[1:], nil
			}
		}
	case is(option, "withscores") && z.output == zsetReplied:
		z.withScores = true
		return rest, nil
	case is(option, "limit") && z.output == zsetCounted && len(rest) > 0:
		limit, err := atLeast(0, rest[0], errLimitNegative)
		z.limit = int(min(limit, math.MaxInt))
		return rest[1:], err
	}
	return nil, errSyntax
}

// afford announces the work. An input is either walked, or asked about each member of the leading one.
func (z *zsetCombination) afford(tx *engine.Tx) error {
	// A walked member is also copied, hashed and sorted.
	const costPerMember = 4
	lead := 0
	for i, in := range z.inputs {
		if z.operation == zsetInter && in.Len() < z.inputs[lead].Len() {
			lead = i
		}
	}
	leading := z.inputs[lead].Len()
	var err error
	for i, e := range z.entries {
		if size := z.inputs[i].Len(); size > 0 && (z.operation == zsetUnion || size <= leading) {
			err = cmp.Or(err, tx.Afford(costPerMember*size), tx.AffordBytes(e.MemoryBytes()))
		}
		if e.Exists() && z.operation != zsetUnion && leading > 0 && i != lead {
			err = cmp.Or(err, tx.AffordBytes(leading*len(e.Bytes())+z.entries[lead].MemoryBytes()))
		}
	}
	return err
}

func zsetSource(e *engine.Entry) (zset.Source, error) {
	switch {
	case !e.Exists():
		return noMembers{}, nil
	case e.Kind() == keyspace.SortedSet:
		z := zset.Open(e)
		return &z, nil
	case e.Kind() == keyspace.Set:
		return scoredSet{sets.Open(e.Env(), e.Bytes())}, nil
	}
	return nil, engine.ErrWrongType
}

// noMembers is the zset.Source of a key that does not exist.
type noMembers struct{}

func (noMembers) Len() int                        { return 0 }
func (noMembers) Score([]byte) (float64, bool)    { return 0, false }
func (noMembers) Table() (members.Table, bool)    { return members.Table{}, false }
func (noMembers) All() iter.Seq2[[]byte, float64] { return func(func([]byte, float64) bool) {} }

// scoredSet is the zset.Source of a plain set, in which every member scores 1.
type scoredSet struct{ set sets.Set }

func (s scoredSet) Len() int                            { return s.set.Len() }
func (s scoredSet) Table() (members.Table, bool)        { return s.set.Table() }
func (s scoredSet) Score(member []byte) (float64, bool) { return 1, s.set.Has(member) }

func (s scoredSet) All() iter.Seq2[[]byte, float64] {
	return func(yield func([]byte, float64) bool) {
		for member := range s.set.All() {
			if !yield(member, 1) {
				return
			}
		}
	}
}
