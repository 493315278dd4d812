package command

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/slot"
)

// ImportConflict is the code of the reply to a batch that does not follow what its slots have.
const ImportConflict = "CONFLICT"

const (
	errImportConflict handler.Error = ImportConflict + " The slots are not where this batch starts"
	errOtherImport    handler.Error = "ERR The import has been ended, or taken over by another run"
	errImportSlots    handler.Error = "ERR The group does not own these slots"
)

// Both are writes, even to ask, so that only a leader answers.
func importCommands(since string) []Command {
	const flags = spec.Write | spec.Admin | spec.NoScript | spec.NoMulti
	return []Command{
		{Run: onServer(steerImport), WholeKeyspace: true, Spec: spec.Spec{Name: "sorrel|import", Arity: -3, Flags: flags, Group: spec.Server, Since: since, System: true,
			Syntax:  "step=(STATUS | BEGIN begun<run> | MARK marked=(run slots) | COUNT counted=(run slots) | FINISH finished<run> | ABANDON)",
			Summary: "Take one step of sorrel cluster import.", Complexity: "O(N) in the slots"}},
		{Run: onServer(importBatch), WholeKeyspace: true, Spec: spec.Spec{Name: "sorrel|importbatch", Arity: 7, Flags: flags | spec.DenyOOM | spec.SkipSlowlog, Group: spec.Server, Since: since, System: true,
			Syntax:  "run slots mark next-mark commands",
			Summary: "Write to hidden slots, for sorrel cluster import.", Complexity: "That of the commands"}},
	}
}

// Each step may be repeated, since its reply can be lost with a leader.
func steerImport(c *Call) error {
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	in, step, args := c.Instance(), c.Args[2], c.Args[3:]
	state := in.importState()
	switch {
	case handler.Is(step, "state") && len(args) == 1 && c.Tx.Replaying():
		if state = (importState{}); json.Unmarshal(args[0], &state) != nil {
			return handler.ErrSyntax
		}
	case in.cluster == nil:
		return errNoCluster
	case handler.Is(step, "status") && len(args) == 0:
		c.Reply.Map(4)
		c.Reply.Field("phase", state.Phase)
		c.Reply.Field("run", state.Run)
		c.Reply.IntField("keys", c.ownedKeys())
		c.Reply.IntField("max-batch-bytes", min(c.Config().ProtoMaxBulkLen, c.Config().ClientQueryBufferLimit-maxImportHeadBytes))
		return nil
	case handler.Is(step, "begin") && len(args) == 1:
		switch {
		case state.Phase == ImportRunning: // any moves wait for it
		case len(in.Layout().Moves) > 0:
			return handler.Error("ERR An import cannot begin while slots are moving. Use 'sorrel cluster wait' or 'cancel' first.")
		case c.ownedKeys() > 0:
			return handler.Error("ERR An import needs an empty cluster")
		}
		state.Phase, state.Run = ImportRunning, string(args[0])
	case handler.Is(step, "mark") && len(args) == 2:
		slots, err := c.importedSlots(args[0], args[1])
		c.Reply.BulkString(state.markOf(slots))
		return err
	case handler.Is(step, "count") && len(args) == 2:
		slots, err := c.importedSlots(args[0], args[1])
		counts := c.Tx.SlotCounts()
		c.Reply.Array(slots.Len())
		for n := range slots.All() {
			c.Reply.Count(counts[n])
		}
		return err
	case handler.Is(step, "finish") && len(args) == 1:
		if state.Phase == "" || state.Run != string(args[0]) {
			return errOtherImport
		}
		state = importState{Phase: ImportFinished, Run: state.Run}
	case handler.Is(step, "abandon") && len(args) == 0:
		if state.Phase == ImportFinished {
			return errOtherImport
		}
		if state.Phase == ImportRunning {
			in.DropSlots(c.Tx, in.ownedSlots())
		}
		state = importState{}
	default:
		return handler.ErrSyntax
	}
	c.storeImport(state)
	c.Reply.OK()
	return nil
}

// maxImportHeadBytes is room for all of a batch's request but its commands, however scattered its slots are.
const maxImportHeadBytes = 128 << 10

func (c *Call) ownedKeys() (keys int64) {
	counts := c.Tx.SlotCounts()
	for n := range c.Instance().ownedSlots().All() {
		keys += int64(counts[n])
	}
	return keys
}

// importedSlots reads some slots, which a run must have the right to.
func (c *Call) importedSlots(run, text []byte) (slots slot.Set, err error) {
	switch state := c.Instance().importState(); {
	case c.Instance().cluster == nil:
		return slots, errNoCluster
	case state.Phase != ImportRunning || state.Run != string(run):
		return slots, errOtherImport
	case slots.UnmarshalText(text) != nil:
		return slots, handler.ErrSyntax
	case !slots.Minus(c.Instance().ownedSlots()).Empty():
		return slots, errImportSlots
	}
	return slots, nil
}

func (c *Call) storeImport(state importState) {
	c.Instance().setImportState(state)
	c.Tx.ChangedServer()
	c.Tx.Effect("SORREL").Word("IMPORT").Word("STATE").Word(state.String())
}

// importBatch runs a journal frame's commands, and moves their slots from one mark to the next. Slots that have the
// next already hold what the batch would give them, so it may be repeated.
func importBatch(c *Call) error {
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	slots, err := c.importedSlots(c.Args[2], c.Args[3])
	if err != nil {
		return err
	}
	state, from, next := c.Instance().importState(), string(c.Args[4]), string(c.Args[5])
	if mark := state.markOf(slots); mark != from && mark != next {
		return errImportConflict
	} else if mark != next {
		if err = c.runImported(c.Args[6], &slots); err != nil {
			// What has run cannot be undone, so the slots are now nothing that has a name.
			next, err = "", handler.Errorf("ERR %s", err.Error())
		}
		c.storeImport(state.withMark(slots, next))
	}
	c.Reply.OK()
	return err
}

func (c *Call) runImported(frame []byte, slots *slot.Set) (err error) {
	c.Tx.Replay()
	var reply resp.Writer
	for args := [][]byte(nil); len(frame) > 0; reply.Rewind(0) {
		if _, args, frame, err = engine.NextCommand(frame, args[:0]); err != nil {
			return err
		}
		command := c.Instance().declared.find(args)
		if command == nil || !command.AcceptsCount(len(args)) || !command.writesNamedKeys() && command.Name != "trimslots" {
			return fmt.Errorf("cannot import %.64q with %d arguments", args[0], len(args)-1)
		}
		keys := c.nestedKeys(command, args)
		if !staysIn(slots, args, keys) {
			return fmt.Errorf("cannot import %s: it reaches other slots", command.Name)
		}
		if err := c.runNested(command, args, keys, &reply); err != nil {
			return fmt.Errorf("cannot import %s %.200q: %w", command.Name, args[1], err)
		}
	}
	return nil
}

func staysIn(slots *slot.Set, args [][]byte, keys []engine.Key) bool {
	if len(keys) == 0 {
		trimmed, err := TrimmedSlots(args)
		return err == nil && trimmed.Minus(*slots).Empty()
	}
	return !slices.ContainsFunc(keys, func(key engine.Key) bool { return !slots.Has(key.Slot()) })
}

// writesNamedKeys reports whether a primary's stream may have the command, which changes only the keys that it names.
func (c *row) writesNamedKeys() bool {
	return c.isReplicated() && c.HasKeys() && !c.Script && c.Group != spec.PubSub
}

// KeyWrites is the commands on keys that an import can carry.
type KeyWrites struct{ declared *table }

// NewKeyWrites returns them, for any number of goroutines.
func NewKeyWrites() KeyWrites { return KeyWrites{newTable()} }

// Find returns nil for a request that is none of them.
func (w KeyWrites) Find(args [][]byte) *spec.Spec {
	if c := w.declared.find(args); c != nil && c.writesNamedKeys() {
		return &c.Spec
	}
	return nil
}
