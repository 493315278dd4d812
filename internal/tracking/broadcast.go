package tracking

import (
	"bytes"
	"maps"
	"slices"

	"github.com/sorreldb/sorrel/internal/push"
)

// Change is a key that has changed. By is as for Invalidate.
type Change struct {
	Key []byte
	By  *Tracker
}

func (t *Table) addPrefix(prefix string, p *place) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.prefixes[prefix] == nil {
		t.prefixes[prefix] = new(push.Roster[*place])
		if t.byLength[len(prefix)]++; t.byLength[len(prefix)] == 1 {
			t.listLengths()
		}
	}
	t.prefixes[prefix].Add(p)
}

func (t *Table) removePrefix(prefix string, p *place) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p.ended.Store(true)
	if t.prefixes[prefix].NoteEnd(); t.prefixes[prefix].Len() > 0 {
		return
	}
	delete(t.prefixes, prefix)
	if t.byLength[len(prefix)]--; t.byLength[len(prefix)] == 0 {
		delete(t.byLength, len(prefix))
		t.listLengths()
	}
}

func (t *Table) listLengths() {
	if len(t.byLength) == 0 {
		t.lengths.Store(nil)
	} else {
		t.lengths.Store(new(slices.Sorted(maps.Keys(t.byLength))))
	}
}

// Broadcasting reports whether Broadcast has anyone to tell.
func (t *Table) Broadcasting() bool { return t.lengths.Load() != nil }

// Broadcast sends the trackers of each prefix one list of the changed keys that have it. It reorders changes.
func (t *Table) Broadcast(trip *push.Trip, changes []Change) {
	lengths := t.lengths.Load()
	if lengths == nil {
		return
	}
	work := 0
	for _, c := range changes {
		work += push.Work(0, len(*lengths)) + min(len(c.Key), push.SharedBytes)*len(*lengths)
	}
	if t.Courier.Affords(trip, work) {
		t.broadcast(changes, *lengths, trip.After, func(work int, deliver func()) { t.Courier.Do(trip, work, deliver) })
		return
	}
	kept, after := slices.Clone(changes), trip.After
	for i := range kept {
		kept[i].Key = bytes.Clone(kept[i].Key)
	}
	t.Courier.Defer(trip, func() { t.broadcast(kept, *lengths, after, func(_ int, deliver func()) { deliver() }) })
}

// broadcast looks a prefix up once for each run of sorted keys that share it.
func (t *Table) broadcast(changes []Change, lengths []int, after int64, do func(work int, deliver func())) {
	slices.SortFunc(changes, func(a, b Change) int { return bytes.Compare(a.Key, b.Key) })
	for _, length := range lengths {
		for first, end := 0, 1; first < len(changes); first, end = end, end+1 {
			if len(changes[first].Key) < length {
				continue
			}
			prefix := changes[first].Key[:length]
			for end < len(changes) && bytes.HasPrefix(changes[end].Key, prefix) {
				end++
			}
			if places := t.placesOf(prefix); len(places) > 0 {
				do(t.plan(changes[first:end], places, after))
			}
		}
	}
}

func (t *Table) placesOf(prefix []byte) []*place {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if roster := t.prefixes[string(prefix)]; roster != nil {
		return roster.Snapshot()
	}
	return nil
}

// plan encodes the changes to one prefix, and returns their delivery. They come from one transaction, so at most
// one tracker has made any.
func (t *Table) plan(changes []Change, places []*place, after int64) (work int, deliver func()) {
	var all, byOthers [][]byte
	var author *Tracker
	for _, c := range changes {
		if all = append(all, c.Key); c.By == nil {
			byOthers = append(byOthers, c.Key)
		} else {
			author = c.By
		}
	}
	forAll, forAuthor := noticeOf(slices.CompactFunc(all, bytes.Equal)...), notice{}
	if author != nil && len(byOthers) > 0 {
		forAuthor = noticeOf(slices.CompactFunc(byOthers, bytes.Equal)...)
	}
	return push.Work(len(t.messageHead)+len(forAll.resp2), len(places)), func() {
		for _, p := range places {
			switch o := p.tracker.Options(); {
			case o == nil || p.Ended():
			case p.tracker != author || !o.NoLoop:
				t.tell(p.tracker, o, forAll, after)
			case forAuthor.resp2 != nil:
				t.tell(p.tracker, o, forAuthor, after)
			}
		}
	}
}
