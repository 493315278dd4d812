package persist

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sorreldb/sorrel/internal/vfs"
)

// Restore replaces the directory's data with that of an RDB file, and returns where it has put the old files, if
// there were any. It takes the place of Start.
func (s *Store) Restore(path string) (aside string, err error) {
	s.work.Lock()
	defer s.work.Unlock()
	s.setLoading(true)
	if err := s.dir.open(); err != nil && !isDamage(err) {
		return "", err
	}
	info, err := s.loadFile(path, nil)
	if err != nil {
		return "", fmt.Errorf("loading %s: %w", path, err)
	}
	s.warnOfModules(info)
	return s.supersede()
}

// Repair replaces the directory's data with what Check has been able to read, and returns where the old files are.
func (s *Store) Repair() (aside string, err error) {
	s.work.Lock()
	defer s.work.Unlock()
	return s.supersede()
}

// supersede makes memory the directory's data.
func (s *Store) supersede() (aside string, err error) {
	if aside, err = s.dir.setAside(); err != nil {
		return "", err
	}
	// The old manifest must stay on the disk, as good or bad as it is, until the snapshot replaces it.
	s.dir.stored = s.dir.stored || aside != ""
	s.dir.noteStopped(nil)
	return aside, s.snapshot(snapshotRequest{purpose: forSave, spareDump: true})
}

// setAside gives the files a second home beside the directory, and returns its path, or "" if there are none.
func (d *directory) setAside() (string, error) {
	names, err := d.files.List(d.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !slices.ContainsFunc(names, holdsData) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	aside, err := unusedName(d.files, d.path+".old")
	if err == nil {
		err = d.files.Mkdir(aside)
	}
	if err != nil {
		return "", err
	}
	for _, name := range names {
		if name != manifestName && !holdsData(name) {
			continue
		}
		// A link is safe, since no file from before is ever written again.
		if from, to := d.join(name), filepath.Join(aside, name); d.files.Link(from, to) != nil {
			if err := vfs.WriteFile(d.files, to, vfs.Contents(d.files, from)); err != nil {
				return "", err
			}
		}
	}
	return aside, errors.Join(d.files.SyncDir(aside), d.files.SyncDir(filepath.Dir(aside)))
}

// unusedName returns the first of prefix-1, prefix-2 and so on that nothing has.
func unusedName(files vfs.FS, prefix string) (string, error) {
	for i := 1; ; i++ {
		name := prefix + "-" + strconv.Itoa(i)
		if exists, err := vfs.Exists(files, name); !exists {
			return name, err
		}
	}
}
