package zsetcmd

import (
	"cmp"
	"math"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	sets "github.com/sorreldb/sorrel/internal/value/set"
	"github.com/sorreldb/sorrel/internal/value/zset"
)

const errWeightNotFloat handler.Error = "ERR weight value is not a float"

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

// combiningRoom is all the memory that a small combination needs.
type combiningRoom struct {
	combiner zset.Combiner
	inputs   [4]zset.Input
	entries  [4]*engine.Entry
}

func zcombine(operation zsetOperation, output zsetOutput) func(*handler.Call) error {
	return func(c *handler.Call) error {
		room := handler.Scratch[combiningRoom](c)
		z := zsetCombination{operation: operation, output: output, entries: room.entries[:0], inputs: room.inputs[:0]}
		if err := z.parse(c); err != nil {
			return err
		}
		if err := z.afford(c.Tx); err != nil {
			return err
		}
		if output == zsetCounted {
			c.Reply.Count(room.combiner.CountCommon(z.inputs, z.limit))
			return nil
		}
		var result *zset.Result
		switch env := c.Tx.Env(); operation {
		case zsetUnion:
			result = room.combiner.Union(env, z.inputs, z.aggregate)
		case zsetInter:
			result = room.combiner.Intersection(env, z.inputs, z.aggregate)
		case zsetDiff:
			result = room.combiner.Difference(env, z.inputs)
		}
		if output == zsetStored {
			c.StoreResult(0, keyspace.SortedSet, c.Name(), result.Body(zsetLimits(c)))
			return nil
		}
		defer result.Free()
		form := startMembers(c, result.Len(), z.withScores)
		for member, score := range result.All {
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
func (z *zsetCombination) parse(c *handler.Call) error {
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
		return handler.Errorf("ERR at least 1 input key is needed for '%s' command", c.Name())
	case keys > int64(len(rest)):
		return handler.ErrSyntax
	}
	for i := firstKey; i < len(c.Keys); i++ {
		e := c.Tx.Read(&c.Keys[i])
		in, err := zsetInput(e)
		if err != nil {
			return err
		}
		z.entries, z.inputs = append(z.entries, e), append(z.inputs, in)
	}
	for rest = rest[keys:]; len(rest) > 0 && err == nil; {
		rest, err = z.parseOption(rest[0], rest[1:])
	}
	return err
}

// parseOption returns the arguments after the option's own.
func (z *zsetCombination) parseOption(option []byte, rest [][]byte) ([][]byte, error) {
	switch weighs := z.operation != zsetDiff && z.output != zsetCounted; {
	case handler.Is(option, "weights") && weighs && len(rest) >= len(z.inputs):
		for i := range z.inputs {
			var ok bool
			if z.inputs[i].Weight, ok = number.ParseFloat(rest[i]); !ok {
				return nil, errWeightNotFloat
			}
		}
		return rest[len(z.inputs):], nil
	case handler.Is(option, "aggregate") && weighs && len(rest) > 0:
		for aggregate, word := range [...]string{zset.Sum: "sum", zset.Min: "min", zset.Max: "max", zset.Count: "count"} {
			if handler.Is(rest[0], word) {
				z.aggregate = zset.Aggregate(aggregate)
				return rest[1:], nil
			}
		}
	case handler.Is(option, "withscores") && z.output == zsetReplied:
		z.withScores = true
		return rest, nil
	case handler.Is(option, "limit") && z.output == zsetCounted && len(rest) > 0:
		limit, err := handler.AtLeast(0, rest[0], handler.ErrLimitNegative)
		z.limit = int(min(limit, math.MaxInt))
		return rest[1:], err
	}
	return nil, handler.ErrSyntax
}

// afford announces the work. An input is either walked, or asked about each member of the leading one.
func (z *zsetCombination) afford(tx *engine.Tx) error {
	// A walked member is also copied, hashed and sorted.
	const costPerMember = 4
	lead := 0
	for i := range z.inputs {
		if z.operation == zsetInter && z.inputs[i].Len() < z.inputs[lead].Len() {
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

func zsetInput(e *engine.Entry) (in zset.Input, err error) {
	switch in.Weight = 1; {
	case !e.Exists():
	case e.Kind() == keyspace.SortedSet:
		in.Sorted = zset.Open(e)
	case e.Kind() == keyspace.Set:
		in.Plain = sets.Open(e.Env(), e.Bytes())
	default:
		err = engine.ErrWrongType
	}
	return in, err
}
