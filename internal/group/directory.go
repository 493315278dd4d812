package group

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sorreldb/sorrel/internal/journal"
	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/vfs"
)

const (
	// DirName is the name of a node's directory, in the dir setting.
	DirName = "sorrel-group"

	manifestName = "manifest"
	snapshotName = "snapshot-%08d.rdb"
	// dumpName is a second name of the last snapshot, for backups.
	dumpName = "dump.rdb"
)

// directory holds a node's files. As in package persist, a file is durable before the manifest names it, and is
// deleted only once a manifest that omits it is durable.
type directory struct {
	files vfs.FS
	path  string
	lock  io.Closer

	lastSnapshot atomic.Uint64
	writing      sync.Mutex
	manifest     atomic.Pointer[manifest]
}

func (d *directory) join(name string) string { return filepath.Join(d.path, name) }

func (d *directory) snapshotPath(number uint64) string {
	return d.join(fmt.Sprintf(snapshotName, number))
}

func (d *directory) current() *manifest { return d.manifest.Load() }

// open locks the directory and reads its manifest. A new one is created, with an identity.
func (d *directory) open() error {
	if err := d.files.Mkdir(d.path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := d.files.SyncDir(filepath.Dir(d.path)); err != nil {
		return err
	}
	if err := d.read(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	d.manifest.Store(&manifest{Node: newID()})
	return d.update(func(*manifest) {})
}

// newID is small enough for any JSON reader, and is neither 0 nor one that Raft reserves.
func newID() uint64 { return 1 + rand.Uint64N(1<<48-1) }

// read is open for a directory that must have a manifest.
func (d *directory) read() (err error) {
	var names []string
	if d.lock, names, err = persist.TakeDir(d.files, d.path); err != nil {
		return err
	}
	if !slices.Contains(names, manifestName) && slices.ContainsFunc(names, func(name string) bool { return journal.IsSegment(name) || isSnapshot(name) }) {
		return &journal.Damage{File: d.join(manifestName), Problem: "the file is missing"}
	}
	text, err := vfs.ReadFile(d.files, d.join(manifestName), maxManifestBytes)
	if err != nil {
		return err
	}
	m, err := parseManifest(d.join(manifestName), text)
	d.manifest.Store(&m)
	d.lastSnapshot.Store(m.Snapshot.Number)
	return err
}

func isSnapshot(name string) bool {
	return strings.HasPrefix(name, "snapshot-") && strings.HasSuffix(name, ".rdb")
}

// update changes the manifest. After an error the disk has either version.
func (d *directory) update(change func(*manifest)) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	next := *d.current()
	change(&next)
	err := vfs.Replace(d.files, d.join(manifestName), func(w io.Writer) error {
		_, err := w.Write(next.encode())
		return err
	})
	if err == nil {
		d.manifest.Store(&next)
	}
	return err
}

func (d *directory) recordLayout(layout journal.Layout) error {
	return d.update(func(m *manifest) { m.Journal = layout })
}

// sweep deletes what the manifest does not name. Nothing may be writing.
func (d *directory) sweep() {
	m := d.current()
	_ = journal.Sweep(d.files, d.path, m.Journal) // what stays is garbage for the next start
	names, _ := d.files.List(d.path)
	for _, name := range names {
		if isSnapshot(name) && d.join(name) != d.snapshotPath(m.Snapshot.Number) {
			_ = d.files.Remove(d.join(name))
		}
	}
}

// writeSnapshot makes a durable file that the manifest does not yet name, or none.
func (d *directory) writeSnapshot(fill func(vfs.File) error) (number uint64, err error) {
	number = d.lastSnapshot.Add(1)
	f, err := d.files.Create(d.snapshotPath(number))
	if err != nil {
		return 0, err
	}
	if err = fill(f); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = d.files.SyncDir(d.path)
	}
	if err != nil {
		d.removeSnapshot(number)
	}
	return number, err
}

// removeSnapshot ignores errors: a file that stays is only garbage for the next sweep.
func (d *directory) removeSnapshot(number uint64) { _ = d.files.Remove(d.snapshotPath(number)) }

// export gives the last snapshot its second name.
func (d *directory) export() error {
	from, to := d.snapshotPath(d.current().Snapshot.Number), d.join(dumpName)
	_ = d.files.Remove(to + vfs.TempSuffix) // a crash may have left it
	if d.files.Link(from, to+vfs.TempSuffix) != nil {
		return vfs.Replace(d.files, to, vfs.Contents(d.files, from))
	}
	return errors.Join(d.files.Rename(to+vfs.TempSuffix, to), d.files.SyncDir(d.path))
}

func (d *directory) close() error {
	if d.lock == nil {
		return nil
	}
	return d.lock.Close()
}
