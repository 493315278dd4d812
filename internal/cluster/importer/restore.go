package importer

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/slot"
)

// Backup is the RDB files that a cluster is restored from. They need not divide the slots as its groups do.
type Backup struct {
	Paths []string
	// Partial lets slots that no file has start empty.
	Partial bool
}

// backupFile is what a first reading has found in one of them.
type backupFile struct {
	path string
	// slots is those to take from it. If it names them, any other keys are hidden ones of a move, and may not be whole.
	slots      slot.Set
	namesSlots bool
	// yielded is those that it has too, but that are taken from a newer file.
	yielded   slot.Set
	keys      [slot.Count]int64
	savedAt   int64
	libraries []string
}

func (f *backupFile) keysIn(slots slot.Set) (keys int64) {
	for n := range slots.All() {
		keys += f.keys[n]
	}
	return keys
}

// backupContents is a Backup that has been verified.
type backupContents struct {
	files     []*backupFile // the newest first
	libraries []string
	keys      int64
}

// Restore loads a backup into an empty cluster, and returns how many keys that has. It changes nothing until it has read
// every file. If it fails after that, the cluster is left as by Run. It uses only the Target and Notice of the options.
func Restore(ctx context.Context, o Options, b Backup) (keys int64, err error) {
	var found backupContents
	return fill(ctx, o, func(ctx context.Context, im *importer) (err error) {
		found, err = im.examine(ctx, b)
		return err
	}, func(ctx context.Context, im *importer) (int64, error) {
		return found.keys, im.restore(ctx, found)
	})
}

// CheckRestore is the dry run of Restore.
func CheckRestore(ctx context.Context, o Options, b Backup) (keys int64, err error) {
	err = with(ctx, o, func(ctx context.Context, im *importer) error {
		found, err := im.examine(ctx, b)
		keys = found.keys
		return err
	})
	return keys, err
}

func (im *importer) examine(ctx context.Context, b Backup) (found backupContents, err error) {
	if err := im.target.checkEmpty(); err != nil {
		return found, err
	}
	for _, path := range b.Paths {
		f, err := im.examineFile(ctx, path)
		if err != nil {
			return found, err
		}
		found.files = append(found.files, f)
	}
	slices.SortStableFunc(found.files, func(a, b *backupFile) int { return cmp.Compare(b.savedAt, a.savedAt) })
	if err := shareSlots(found.files, b.Partial); err != nil {
		return found, err
	}
	if found.libraries, err = im.chooseLibraries(found.files); err != nil {
		return found, err
	}
	for _, f := range found.files {
		keys := f.keysIn(f.slots)
		if im.notices.say(f.path, "%s has %d keys in %d slots.", f.path, keys, f.slots.Len()); !f.yielded.Empty() {
			im.notices.say(f.path, "Another %d of its keys are left out, since a newer file has the slots %.200s.", f.keysIn(f.yielded), f.yielded.String())
		}
		found.keys += keys
	}
	return found, nil
}

func (im *importer) examineFile(ctx context.Context, path string) (f *backupFile, err error) {
	f = &backupFile{path: path}
	var named []byte
	err = im.readFile(ctx, path, func(k *copiedKey) error {
		n := slot.Of(k.Key)
		f.slots.Add(n)
		f.keys[n]++
		var frame engine.Frame
		k.addTo(&frame)
		return im.target.checkRoom(&frame, k.Key)
	}, func(rec *rdb.Record) {
		switch {
		case rec.Type == rdb.LibraryRecord:
			f.libraries = append(f.libraries, string(rec.Body))
		case rec.Type == rdb.AuxRecord && string(rec.Key) == slot.SnapshotField:
			named, f.namesSlots = slices.Clone(rec.Body), true
		case rec.Type == rdb.AuxRecord && string(rec.Key) == "ctime":
			f.savedAt, _ = strconv.ParseInt(string(rec.Body), 10, 64) // without one it counts as the oldest
		}
	})
	if err == nil && f.namesSlots && f.slots.UnmarshalText(named) != nil {
		err = fmt.Errorf("%s: its field %s is malformed", path, slot.SnapshotField)
	}
	return f, err
}

// shareSlots leaves each slot to the first file that has it. One that moved between two groups' snapshots is in both, or in neither.
func shareSlots(files []*backupFile, partial bool) error {
	missing := slot.Every()
	for i, f := range files {
		for _, newer := range files[:i] {
			if both := f.slots.Intersect(newer.slots); !both.Empty() && (!f.namesSlots || !newer.namesSlots) {
				return fmt.Errorf("%s and %s both have slot %d, and do not both say whose it was: name one file of each shard, "+
					"saved while no slots moved", newer.path, f.path, both.Ranges()[0].First)
			}
			f.slots, f.yielded = f.slots.Minus(newer.slots), f.yielded.Union(f.slots.Intersect(newer.slots))
		}
		missing = missing.Minus(f.slots)
	}
	// A file that lists no slots may have had the missing ones, empty. One without a key is more likely a spare group's.
	listed := slices.ContainsFunc(files, func(f *backupFile) bool { return f.namesSlots }) &&
		!slices.ContainsFunc(files, func(f *backupFile) bool { return !f.namesSlots && !f.slots.Empty() })
	if !partial && !missing.Empty() && listed {
		return fmt.Errorf("no file has the slots %.200s: a group's is missing, or they moved while the groups saved. "+
			"--partial leaves them empty", missing.String())
	}
	return nil
}

// chooseLibraries takes the first of any that clash, as the groups of a cluster may each have their own version.
func (im *importer) chooseLibraries(files []*backupFile) (chosen []string, err error) {
	for _, f := range files {
		if err := checkLibraries(f.libraries...); err != nil {
			return nil, fmt.Errorf("%s: a function library does not load in Sorrel: %w", f.path, err)
		}
		earlier := slices.Clip(chosen)
		for _, source := range f.libraries {
			if slices.Contains(earlier, source) {
				continue
			}
			if err := checkLibraries(append(earlier, source)...); err != nil {
				im.notices.say(f.path, "A function library of %s is left out, since a newer file has another version: %v", f.path, err)
			} else {
				chosen = append(chosen, source)
			}
		}
	}
	return chosen, nil
}

func (im *importer) restore(ctx context.Context, found backupContents) error {
	out, err := openOutbox(ctx, im.target, slot.Every())
	if err != nil {
		return err
	}
	err = out.replace(ctx, "restored "+im.target.run, func(take func(*copiedKey) error) error {
		for _, f := range found.files {
			im.notices.say(f.path, "Loading %s.", f.path)
			if err := im.readFile(ctx, f.path, func(k *copiedKey) error {
				if !f.slots.Has(slot.Of(k.Key)) {
					return nil
				}
				return take(k)
			}, func(*rdb.Record) {}); err != nil {
				return err
			}
		}
		return nil
	})
	if err = cmp.Or(err, out.wait(), ctx.Err()); err == nil {
		err = im.target.loadLibraries(ctx, found.libraries)
	}
	if err != nil {
		return err
	}
	return im.target.finish(ctx)
}

func (im *importer) readFile(ctx context.Context, path string, take func(*copiedKey) error, note func(*rdb.Record)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	info, err := file.Stat()
	if err == nil {
		err = im.readKeys(file, info.Size(), take, note)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
