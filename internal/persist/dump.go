package persist

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/sorreldb/sorrel/internal/vfs"
)

// fingerprint tells RDB files apart without reading them through: one starts with the time it was made, and ends
// with the checksum of all the rest. It leaves out the file's dates, so that a directory can be copied.
type fingerprint struct {
	bytes int64
	sum   uint32
}

const fingerprintEndBytes = 4096

func fingerprintOf(files vfs.FS, path string) (print fingerprint, err error) {
	err = vfs.WithFile(files, path, func(f vfs.File, size int64) error {
		n := min(size, fingerprintEndBytes)
		ends, err := io.ReadAll(io.MultiReader(io.NewSectionReader(f, 0, n), io.NewSectionReader(f, size-n, n)))
		print = fingerprint{size, checksum(ends)}
		return err
	})
	return print, err
}

// dump is a file in dir that has, or once had, the name in the dbfilename setting.
type dump struct {
	name string
	fingerprint
	// ours is set for a copy of a snapshot. Any other file is the user's, and is never overwritten.
	ours bool
}

func (d *directory) dumpPath(name string) string { return filepath.Join(filepath.Dir(d.path), name) }

// findDump returns the file of that name, or nil, and whether the manifest knows it.
func (d *directory) findDump(name string) (found *dump, known bool, err error) {
	print, err := fingerprintOf(d.files, d.dumpPath(name))
	if name == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	found = &dump{name: name, fingerprint: print}
	for _, listed := range d.current().dumps {
		if listed.fingerprint == print { // under any name: it may have been renamed to match the setting
			found.ours, known = listed.ours, true
		}
	}
	return found, known, nil
}

// checkDump fails if someone has put a file there, and so expects it to be loaded.
func (d *directory) checkDump(name string) error {
	found, known, err := d.findDump(name)
	if found == nil || known {
		return err
	}
	return fmt.Errorf("%[1]s is not the file that Sorrel last wrote there, and %[2]s holds data too. "+
		`To load it in place of that data, which is set aside, run "sorrel restore %[1]s --dir %[3]s". To keep the data, move the file away`,
		d.dumpPath(name), d.path, filepath.Dir(d.path))
}

// maxDumps bounds the files that are remembered under earlier values of dbfilename.
const maxDumps = 64

// expect lists the only files that may be found under a name.
func (m *manifest) expect(name string, files ...*dump) {
	m.dumps = slices.DeleteFunc(m.dumps, func(d dump) bool { return d.name == name })
	for _, f := range files {
		if f != nil {
			m.dumps = append(m.dumps, *f)
		}
	}
	m.dumps = m.dumps[max(0, len(m.dumps)-maxDumps):]
}

// export replaces the file of a name with a copy of the snapshot, and returns where it moved a user's file, if any.
//
// A link would save the copying, but "cp backup dump.rdb" would then overwrite the snapshot itself.
func (d *directory) export(name string) (keptAs string, err error) {
	if name == "" {
		return "", nil
	}
	source, target := d.join(snapshotName(d.current().snapshot)), d.dumpPath(name)
	temp := target + ".sorrel" + vfs.TempSuffix
	next := dump{name: name, ours: true}
	if next.fingerprint, err = fingerprintOf(d.files, source); err != nil {
		return "", err
	}
	if err := vfs.WriteFile(d.files, temp, vfs.Contents(d.files, source)); err != nil {
		return "", err
	}
	if keptAs, err = d.makeWayFor(next); err == nil {
		err = d.files.Rename(temp, target)
	}
	if err != nil {
		_ = d.files.Remove(temp) // the first error is the one to report
		return keptAs, err
	}
	if err := d.files.SyncDir(filepath.Dir(target)); err != nil {
		return keptAs, err
	}
	// The older file may come back as a backup, which a start must notice.
	return keptAs, d.update(func(m *manifest) { m.expect(name, &next) })
}

// makeWayFor has the manifest expect a file as well as the present one, which it moves away if it is the user's.
func (d *directory) makeWayFor(next dump) (keptAs string, err error) {
	target := d.dumpPath(next.name)
	if err := d.files.SyncDir(filepath.Dir(target)); err != nil { // so that no earlier file can reappear
		return "", err
	}
	present, known, err := d.findDump(next.name)
	if err != nil {
		return "", err
	}
	expected := present
	if !known {
		expected = nil
	}
	if err := d.update(func(m *manifest) { m.expect(next.name, expected, &next) }); err != nil || present == nil || present.ours {
		return "", err
	}
	if keptAs, err = unusedName(d.files, target+".kept"); err == nil {
		err = d.files.Rename(target, keptAs)
	}
	if err != nil {
		return "", err
	}
	return keptAs, d.files.SyncDir(filepath.Dir(target))
}
