package stringcmd

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/value/hll"
)

const errNotSketch handler.Error = "WRONGTYPE Key is not a valid HyperLogLog string value."

func hyperLogLogCommands() []handler.Command {
	return []handler.Command{
		{Run: pfadd, Offset: byteOfRegister, Spec: spec.Spec{Name: "pfadd", Arity: -2, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.HyperLogLog, Since: "2.8.9",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Insert)},
			Syntax:  "key [element...]",
			Summary: "Add elements to a HyperLogLog, and tell whether it changed.", Complexity: "O(N) in the elements"}},
		{Run: pfcount, Spec: spec.Spec{Name: "pfcount", Arity: -2, Flags: spec.ReadOnly | spec.MayReplicate, Group: spec.HyperLogLog, Since: "2.8.9",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -1, 1, spec.RW|spec.Access)},
			Syntax:  "key...",
			Summary: "Estimate the number of distinct elements in one HyperLogLog, or in the union of several.", Complexity: "O(N) in the keys"}},
		{Run: pfmerge, Spec: spec.Spec{Name: "pfmerge", Arity: -2, Flags: spec.Write | spec.DenyOOM, Group: spec.HyperLogLog, Since: "2.8.9",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Insert), spec.KeysFrom(2, -1, 1, spec.RO|spec.Access)},
			Syntax:  "destkey:key [sourcekey:key...]",
			Summary: "Add the elements of several HyperLogLogs to another.", Complexity: "O(N) in the keys"}},
		{Run: pfdebug, Spec: spec.Spec{Name: "pfdebug", Arity: 3, Flags: spec.Write | spec.DenyOOM | spec.Admin, Group: spec.HyperLogLog, Since: "2.8.9",
			System:  true,
			Keys:    []spec.KeySpec{spec.Key(2, spec.RW|spec.Access)},
			Syntax:  "subcommand key",
			Summary: "Show a HyperLogLog's form or registers, or make it dense.", Complexity: "O(N) in the registers"}},
		{Run: pfselftest, Spec: spec.Spec{Name: "pfselftest", Arity: 1, Flags: spec.Admin, Group: spec.HyperLogLog, Since: "2.8.9",
			System:  true,
			Summary: "Check the HyperLogLog code on this machine.", Complexity: "O(N) in a million elements"}},
	}
}

// openSketch returns the sketch of a key that exists.
func openSketch(e *engine.Entry) (hll.Sketch, error) {
	if !e.Kind().IsString() {
		return hll.Sketch{}, engine.ErrWrongType
	}
	s, ok := hll.Open(e)
	if !ok {
		return s, errNotSketch
	}
	return s, nil
}

// writeSketch is openSketch for a key that is about to change, which it creates if need be.
func writeSketch(e *engine.Entry) (hll.Sketch, error) {
	if !e.Exists() {
		e.Set(keyspace.EditedString, []byte(hll.Empty), keyspace.NoExpiry)
	}
	s, err := openSketch(e)
	if err == nil {
		e.MarkEdited()
	}
	return s, err
}

func byteOfRegister(args [][]byte) int {
	const longestHashedTwice = 128
	if len(args[2]) > longestHashedTwice {
		return 0
	}
	return hll.DenseOffset(args[2])
}

// sketchForAdding is writeSketch that first announces the search and the shifting that each element costs in the
// sparse form.
func sketchForAdding(c *handler.Call, e *engine.Entry, elements int) (hll.Sketch, error) {
	if e.Exists() && e.Kind() == keyspace.EditedString {
		if s, ok := hll.Open(e); ok && s.IsDense() {
			return s, nil
		}
	}
	const meanGrowthBytes = 2
	if err := c.Tx.AffordBytes(elements * (len(stringOf(e)) + elements*meanGrowthBytes)); err != nil {
		return hll.Sketch{}, err
	}
	return writeSketch(e)
}

func pfadd(c *handler.Call) error {
	e, err := c.Write(0, keyspace.String)
	if err != nil {
		return err
	}
	changed, elements := !e.Exists(), c.Args[2:]
	s, err := sketchForAdding(c, e, len(elements))
	if err != nil {
		return err
	}
	added, maxSparseBytes := 0, c.Config().HLLSparseMaxBytes
	for ; added < len(elements); added++ {
		var raised bool
		if raised, err = s.Add(elements[added], maxSparseBytes); err != nil {
			break
		}
		changed = changed || raised
	}
	if changed {
		if e.Changed("pfadd"); err != nil { // the damage came to light halfway
			c.Tx.Effect("PFADD").Arg(e.Name()).Args(elements[:added])
		}
	}
	c.Reply.Flag(changed)
	return err
}

func pfcount(c *handler.Call) error {
	if len(c.Keys) == 1 {
		return countOneSketch(c)
	}
	return countUnion(c)
}

// countOneSketch keeps the count in the value, where GET can see it. That is a change like any other, except that
// it has no event, and the declaration claims the key for writing because of it.
func countOneSketch(c *handler.Call) error {
	e := c.Tx.Read(&c.Keys[0])
	if !e.Exists() {
		c.Reply.Int(0)
		return nil
	}
	s, err := openSketch(e)
	if err != nil {
		return err
	}
	e.MarkEdited()
	count, fresh := s.CachedCount()
	if !fresh {
		if err := affordMerging(c, e, &s); err != nil {
			return err
		}
		if count, err = s.Count(); err != nil {
			return err
		}
		if c.Tx.MayWrite() {
			s.CacheCount(count)
			e.Changed("")
		}
	}
	c.Reply.Int(count)
	return nil
}

func countUnion(c *handler.Call) error {
	var union hll.Registers
	_, err := mergeSketches(c, &union)
	if err == nil {
		c.Reply.Int(union.Count())
	}
	return err
}

// mergeSketches merges every key of the command, and reports whether any is dense.
func mergeSketches(c *handler.Call, union *hll.Registers) (anyDense bool, err error) {
	for i := range c.Keys {
		e := c.Tx.Read(&c.Keys[i])
		if !e.Exists() {
			continue
		}
		s, err := openSketch(e)
		if err == nil {
			err = affordMerging(c, e, &s)
		}
		if err == nil {
			err = s.MergeInto(union)
		}
		if err != nil {
			return false, err
		}
		anyDense = anyDense || s.IsDense()
	}
	return anyDense, nil
}

// affordMerging announces one pass over a sketch. Vectors cross a dense one quickly, and a sparse one goes by runs.
func affordMerging(c *handler.Call, e *engine.Entry, s *hll.Sketch) error {
	const denseBytes, bytesPerRun = 4096, 4
	if s.IsDense() {
		return c.Tx.AffordBytes(denseBytes)
	}
	return c.Tx.AffordBytes(len(e.Bytes()) * bytesPerRun)
}

func pfmerge(c *handler.Call) error {
	const elementsPerSparseEdit = 4
	var union hll.Registers
	anyDense, err := mergeSketches(c, &union)
	if err == nil && !anyDense {
		err = c.Tx.Afford(union.InUse() * elementsPerSparseEdit)
	}
	if err != nil {
		return err
	}
	e := c.Tx.Write(&c.Keys[0])
	s, err := writeSketch(e)
	if err != nil {
		return err
	}
	s.Assign(&union, anyDense, c.Config().HLLSparseMaxBytes)
	e.Changed("pfadd")
	c.Reply.OK()
	return nil
}
