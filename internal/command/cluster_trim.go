package command

import (
	"bytes"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/slot"
)

// TrimmedSlots returns the slots that a TRIMSLOTS names.
func TrimmedSlots(args [][]byte) (slots slot.Set, err error) {
	if len(args) < 3 || !handler.Is(args[1], "ranges") {
		return slots, handler.Error("ERR missing ranges argument")
	}
	count, ok := number.ParseInt(args[2])
	if !ok {
		return slots, handler.ErrNotInteger
	}
	if !isSlot(count-1) || int(2*count) != len(args[3:]) {
		return slots, handler.Error("ERR invalid number of ranges")
	}
	var ranges []slot.Range
	for pair := range slices.Chunk(args[3:], 2) {
		r, err := parseSlotRange(pair)
		if err != nil {
			return slots, err
		}
		ranges = append(ranges, r)
	}
	for _, r := range ranges {
		if r.First > r.Last {
			return slots, handler.Errorf("ERR start slot number %d is greater than end slot number %d", r.First, r.Last)
		}
		for n := r.First; n <= r.Last; n++ {
			if slots.Has(n) {
				return slots, handler.Errorf("ERR Slot %d specified multiple times", n)
			}
			slots.Add(n)
		}
	}
	return slots, nil
}

func trimSlots(c *Call) error {
	in := c.Instance()
	if in.cluster == nil && !c.Tx.Replaying() {
		return errNoCluster
	}
	slots, err := TrimmedSlots(c.Args)
	if err != nil {
		return err
	}
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	if c.Routed() {
		if err := in.refuseTrim(slots); err != nil {
			return err
		}
	}
	if c.Reply.OK(); in.cluster == nil {
		return trimByName(c.Tx, slots)
	}
	c.Tx.DropSlots(slots)
	return nil
}

func (in *Instance) refuseTrim(slots slot.Set) error {
	for n := range slots.Intersect(in.ServedSlots()).All() {
		return handler.Errorf("ERR the slot %d is served by this node", n)
	}
	for _, move := range in.Layout().Moves {
		for n := range slots.Intersect(move.Slots).All() {
			return handler.Errorf("ERR the slot %d is being moved", n)
		}
	}
	return nil
}

// trimByName replays a cluster's TRIMSLOTS on a single server, where keys are not kept by slot.
func trimByName(tx *engine.Tx, slots slot.Set) error {
	const keysPerStep = 1024
	var names [][]byte
	for cursor, first := uint64(0), true; first || cursor != 0; first, names = false, names[:0] {
		var err error
		cursor, err = tx.Scan(cursor, keysPerStep, nil, func(name []byte, _ keyspace.Kind) error {
			if slots.Has(slot.Of(name)) {
				names = append(names, bytes.Clone(name))
			}
			return nil
		})
		if err != nil {
			return err
		}
		for _, name := range names {
			key := tx.Key(name)
			key.Write = true
			e := tx.Peek(key)
			e.Delete()
			e.Changed("")
		}
	}
	return nil
}

// DropSlots removes the keys of some slots at once, as a TRIMSLOTS in the journal. The transaction must run alone.
func (in *Instance) DropSlots(tx *engine.Tx, slots slot.Set) {
	dropSlots(tx, slots)
	tx.EndCommand(nil)
}

func dropSlots(tx *engine.Tx, slots slot.Set) {
	ranges := slots.Ranges()
	if len(ranges) == 0 {
		return
	}
	tx.DropSlots(slots)
	effect := tx.Effect("TRIMSLOTS").Word("RANGES").Int(int64(len(ranges)))
	for _, r := range ranges {
		effect.Int(int64(r.First)).Int(int64(r.Last))
	}
}

// flushServed is a flush that leaves hidden slots alone. Its effect names the others, since a replay may serve any.
func (c *Call) flushServed(flushAll func()) error {
	slots := c.executor.slots
	switch err := slots.AwaitAll(); {
	case err != nil && c.Nested():
		return engine.ErrHeld
	case err != nil:
		return err
	case slots.Served.Len() == slot.Count:
		flushAll()
	default:
		dropSlots(c.Tx, slots.Served)
	}
	return nil
}
