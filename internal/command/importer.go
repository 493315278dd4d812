package command

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/replica"
	"github.com/sorreldb/sorrel/internal/slot"
)

// bulkyImportBytes is how much an import may add before compaction waits for its end. A snapshot that began later could
// find a huge key half built, and hold the import up for as long as it takes to save that.
const bulkyImportBytes = 32 << 20

// Importer runs another server's commands on hidden slots, as a replica runs its primary's. But the data will be this
// server's own, so the memory limit applies, and a journal that refuses a write or is replaced ends the import.
type Importer struct {
	applier  *applier
	slots    slot.Set
	era      int64
	position atomic.Int64
	// usedAtStart is the data's size then. bulky is set once that has grown by bulkyImportBytes.
	usedAtStart int
	bulky       bool
}

// NewImporter returns an Importer that writes nothing once ctx has ended. It must be closed.
func (in *Instance) NewImporter(ctx context.Context, slots slot.Set) *Importer {
	im := &Importer{slots: slots, era: in.engine.Era(), usedAtStart: in.engine.Memory().Used}
	client := in.newInnerClient(Peer{})
	im.applier = &applier{
		instance: in, client: client, importer: im, batch: streamBatch{table: in.declared, databases: 1},
		source: replica.Source{Context: ctx, Applied: func(p replica.Progress) { im.position.Store(p.Position) }},
	}
	return im
}

// Apply runs the whole commands at the start of input, which is RESP, and returns their size. The next call's input must
// start with the rest.
func (im *Importer) Apply(input []byte) (done int, err error) {
	done, err = im.applier.Apply(input)
	if in := im.applier.instance; !im.bulky && in.engine.Memory().Used-im.usedAtStart > bulkyImportBytes {
		im.bulky = true
		in.bulkyImports.Add(1)
	}
	return done, err
}

// Close follows the last Apply.
func (im *Importer) Close() {
	if im.bulky {
		im.applier.instance.bulkyImports.Add(-1)
	}
}

// PutsOffCompaction reports whether a snapshot that can wait should.
func (in *Instance) PutsOffCompaction() bool { return in.bulkyImports.Load() > 0 }

// AwaitCommitted returns nil once all that had been applied when it was called is durable. It may run beside Apply.
func (im *Importer) AwaitCommitted() error {
	if err := im.applier.instance.keeper.AwaitDurable(im.applier.source.Context, im.position.Load()); err != nil {
		return err
	}
	return im.checkEra()
}

func (im *Importer) checkEra() error {
	if in := im.applier.instance; in.engine.Era() != im.era || in.Following() {
		return engine.ErrJournalChanged
	}
	return nil
}

// admit comes before a unit, in its transaction.
func (im *Importer) admit(tx *engine.Tx, commands []streamCommand, keys []engine.Key) error {
	tx.Import()
	for i := range commands {
		if q := &commands[i]; (q.firstKey == q.keyEnd || q.command.Script) && q.command.Name != "function|load" {
			return fmt.Errorf("cannot import %s: it is not a write to some keys", q.command.Name)
		}
	}
	for i := range keys {
		if n := keyspace.SlotOf(keys[i].Hash); !im.slots.Has(n) {
			return fmt.Errorf("cannot import the key %.64q: its slot, %d, is not among those that are expected", keys[i].Name, n)
		}
	}
	if err := im.checkEra(); err != nil || !tx.Journalled() {
		return err
	}
	return tx.AdmitWrite(nil)
}

// excuses reports whether a command's failure is harmless. A library that is here already may be the newer one.
func (im *Importer) excuses(command *row, err error) bool {
	return command.Name == "function|load" && strings.Contains(err.Error(), "already exists")
}

// AppendKeyUses is spec.Spec.AppendKeyUses for a command of the journal.
func (in *Instance) AppendKeyUses(uses []spec.KeyUse, args [][]byte) []spec.KeyUse {
	if command := in.declared.find(args); command != nil {
		return command.AppendKeyUses(uses, args)
	}
	return uses
}

// WithWorker lends a worker, for transactions that wait for nothing.
func (in *Instance) WithWorker(use func(*engine.Worker)) {
	x := in.Borrow()
	defer in.Return(x)
	use(x.worker)
}
