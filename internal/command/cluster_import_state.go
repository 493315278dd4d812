package command

import (
	"encoding/json"
	"slices"

	"github.com/sorreldb/sorrel/internal/slot"
)

// The phases of an import. There is none before the first, or after one that was abandoned.
const (
	ImportRunning  = "running"
	ImportFinished = "finished"
)

// importState is what a group remembers of `sorrel cluster import`. It goes wherever the keys go: each change is an
// effect in the journal, and a snapshot has the whole. It is not changed once it has been stored.
type importState struct {
	Phase string `json:"phase,omitempty"`
	// Run names the last run of the command.
	Run   string       `json:"run,omitempty"`
	Marks []importMark `json:"marks,omitempty"`
}

// importMark is the importer's own note of what some slots hold. No slot has two.
type importMark struct {
	Slots slot.Set `json:"slots"`
	Text  string   `json:"text"`
}

// markOf returns the mark that some slots all have, or else "".
func (s importState) markOf(slots slot.Set) string {
	for _, m := range s.Marks {
		if slots.Minus(m.Slots).Empty() {
			return m.Text
		}
	}
	return ""
}

func (s importState) withMark(slots slot.Set, text string) importState {
	s.Marks = slices.Clone(s.Marks)
	for i := range s.Marks {
		s.Marks[i].Slots = s.Marks[i].Slots.Minus(slots)
	}
	s.Marks = slices.DeleteFunc(append(s.Marks, importMark{slots, text}), func(m importMark) bool { return m.Slots.Empty() || m.Text == "" })
	return s
}

func (s importState) String() string {
	text, _ := json.Marshal(s) // it has nothing that can fail
	return string(text)
}

func (in *Instance) importState() (s importState) {
	if stored := in.imported.Load(); stored != nil {
		s = *stored
	}
	return s
}

// Importing reports whether an import has the group's slots hidden. None of them may move meanwhile.
func (in *Instance) Importing() bool { return in.importState().Phase == ImportRunning }

// ImportState returns what a snapshot must keep for Replayer.ImportState, or "".
func (in *Instance) ImportState() string {
	if s := in.importState(); s.Phase != "" {
		return s.String()
	}
	return ""
}

// ImportState takes what Instance.ImportState gave.
func (r *Replayer) ImportState(saved string) error {
	if saved == "" {
		return nil
	}
	return r.Command(0, [][]byte{[]byte("sorrel"), []byte("import"), []byte("state"), []byte(saved)})
}

// setImportState needs a transaction that runs alone.
func (in *Instance) setImportState(next importState) {
	was := in.Importing()
	if in.imported.Store(&next); in.cluster != nil && was != in.Importing() {
		in.cluster.serving.Lock()
		defer in.cluster.serving.Unlock()
		in.serveOwned()
	}
}

func (in *Instance) ownedSlots() slot.Set {
	in.cluster.serving.Lock()
	defer in.cluster.serving.Unlock()
	return in.cluster.owned
}
