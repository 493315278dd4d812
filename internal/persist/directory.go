package persist

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/journal"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// DirName is the name of the data directory, in the dir setting.
const DirName = "sorrel-data"

// directory is the data directory, which need not exist yet.
type directory struct {
	files vfs.FS
	path  string
	lock  io.Closer // nil until it exists
	// lastSnapshot is the highest number ever tried. After a failed update, the disk's manifest may name that one.
	lastSnapshot uint64

	mu       sync.Mutex // held while the manifest is written
	manifest manifest
	stored   bool // there is a manifest on the disk
	// withheld, if not nil, takes the journal's layout until the snapshot that it follows is there.
	withheld *journal.Layout
}

func (d *directory) join(name string) string { return filepath.Join(d.path, name) }

func snapshotName(number uint64) string { return fmt.Sprintf("snapshot-%08d.rdb", number) }

func snapshotNumber(name string) (number uint64, ok bool) {
	number, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(name, "snapshot-"), ".rdb"), 10, 64)
	return number, err == nil && snapshotName(number) == name
}

func holdsData(name string) bool {
	_, isSnapshot := snapshotNumber(name)
	return isSnapshot || journal.IsSegment(name)
}

// open locks the directory and reads its manifest, if it exists. It writes nothing.
func (d *directory) open() (err error) {
	var names []string
	if d.lock, names, err = TakeDir(d.files, d.path); d.lock == nil && errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for _, name := range names {
		if number, ok := snapshotNumber(name); ok {
			d.lastSnapshot = max(d.lastSnapshot, number)
		}
	}
	if !slices.Contains(names, manifestName) {
		if slices.ContainsFunc(names, holdsData) {
			return &journal.Damage{File: d.join(manifestName), Problem: "the file is missing"}
		}
		return nil
	}
	text, err := vfs.ReadFile(d.files, d.join(manifestName), maxManifestBytes)
	if err == nil {
		d.manifest, err = parseManifest(d.join(manifestName), text)
		d.stored, d.lastSnapshot = true, max(d.lastSnapshot, d.manifest.snapshot)
	}
	return err
}

// TakeDir locks a data directory, and lists it. A lock that it returns must be closed, even after an error.
func TakeDir(files vfs.FS, path string) (lock io.Closer, names []string, err error) {
	if lock, err = lockPatiently(files, path); errors.Is(err, vfs.ErrLocked) {
		return nil, nil, fmt.Errorf("%s is %w: each server needs a dir of its own", path, vfs.ErrLocked)
	} else if err != nil {
		return nil, nil, err
	}
	// A process that was killed may have left the manifest's name unsynced, and recovery must not outrun the disk.
	if err = files.SyncDir(path); err == nil {
		names, err = files.List(path)
	}
	return lock, names, err
}

// lockPatiently allows for a server that has said goodbye to its clients, and is about to end.
func lockPatiently(files vfs.FS, path string) (io.Closer, error) {
	const attempts, pause = 50, 10 * time.Millisecond
	for i := 1; ; i++ {
		lock, err := files.Lock(path)
		if i == attempts || !errors.Is(err, vfs.ErrLocked) {
			return lock, err
		}
		time.Sleep(pause)
	}
}

// create makes sure that the directory exists, durably and with a manifest, before any data is put in it.
func (d *directory) create() error {
	if d.lock == nil {
		if err := d.files.Mkdir(d.path); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		err := d.open()
		if err == nil && !d.manifest.blank() {
			err = fmt.Errorf("another server has stored data in %s since this one started", d.path)
		}
		if err != nil {
			d.manifest, d.stored = manifest{}, false
			return errors.Join(err, d.close())
		}
	}
	if d.stored {
		return nil
	}
	if err := d.files.SyncDir(filepath.Dir(d.path)); err != nil {
		return err
	}
	err := d.update(func(*manifest) {})
	d.stored = err == nil
	return err
}

func (d *directory) close() (err error) {
	if d.lock != nil {
		err, d.lock = d.lock.Close(), nil
	}
	return err
}

func (d *directory) current() manifest {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.manifest
}

// update changes the manifest. After an error the disk has either version, so nothing that either names may be
// deleted until a later update succeeds.
func (d *directory) update(change func(*manifest)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	next := d.manifest.clone()
	change(&next)
	return d.write(next)
}

func (d *directory) write(next manifest) error {
	err := vfs.Replace(d.files, d.join(manifestName), func(w io.Writer) error {
		_, err := w.Write(next.encode())
		return err
	})
	if err == nil {
		d.manifest = next
	}
	return err
}

// recordLayout is the journal's Record.
func (d *directory) recordLayout(layout journal.Layout) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.withheld != nil {
		*d.withheld = layout
		return nil
	}
	next := d.manifest
	next.journal = layout
	return d.write(next)
}

// withhold keeps the layout of a journal that is about to start out of the manifest, until recordSnapshot.
func (d *directory) withhold() { d.withheld = new(journal.Layout) }

// noteStopped takes the layout of a journal that is not running, for the next update to record.
func (d *directory) noteStopped(layout journal.Layout) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.withheld == nil {
		d.manifest.journal = layout
	}
	d.withheld = nil
}

// recordSnapshot makes a snapshot the one that recovery starts from. kept is a file of the user's to leave alone.
func (d *directory) recordSnapshot(number uint64, position int64, kept *dump) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	next := d.manifest.clone()
	if d.withheld != nil {
		next.journal = *d.withheld
	}
	next.snapshot, next.position, next.journal = number, position, next.journal.After(position)
	if kept != nil {
		next.expect(kept.name, kept)
	}
	err := d.write(next)
	if err == nil {
		d.withheld = nil
	}
	return err
}

// tidy records the manifest, and deletes whatever it does not name. No journal may be running.
func (d *directory) tidy() error {
	if err := d.create(); err != nil {
		return err
	}
	if err := d.update(func(*manifest) {}); err != nil {
		return err
	}
	d.sweepSnapshots()
	d.sweepSegments()
	return nil
}

// sweepSegments is as sweepSnapshots. No journal may be running.
func (d *directory) sweepSegments() { _ = journal.Sweep(d.files, d.path, d.current().journal) }

// sweepSnapshots may only follow an update that succeeded. A file that it fails to delete is left for next time.
func (d *directory) sweepSnapshots() {
	names, _ := d.files.List(d.path)
	for _, name := range names {
		if number, ok := snapshotNumber(name); ok && number != d.current().snapshot {
			_ = d.files.Remove(d.join(name))
		}
	}
}
