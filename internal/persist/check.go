package persist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/sorreldb/sorrel/internal/journal"
	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// maxListedProblems bounds a Report.
const maxListedProblems = 10000

// Report is the outcome of a check.
type Report struct {
	// Facts describes what was found, and Problems what is wrong with it.
	Facts, Problems []string
	// Unlisted counts the problems that were too many to list.
	Unlisted int
	// Damaged means that the data directory needs Repair, which loses what the problems say.
	Damaged bool
}

func (r *Report) fact(format string, args ...any) {
	r.Facts = append(r.Facts, fmt.Sprintf(format, args...))
}

func (r *Report) problem(format string, args ...any) {
	if len(r.Problems) < maxListedProblems {
		r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
	} else {
		r.Unlisted++
	}
}

// damage notes damage and what it costs, and returns any other error.
func (r *Report) damage(err error, cost string) error {
	if !isDamage(err) {
		return err
	}
	r.problem("%v. %s", err, cost)
	r.Damaged = true
	return nil
}

// CheckFile verifies an RDB file, and lists the keys in it that Sorrel cannot hold.
func (s *Store) CheckFile(path string) (r Report, err error) {
	err = s.checkFile(path, &r)
	return r, err
}

func (s *Store) checkFile(path string, r *Report) error {
	return vfs.WithFile(s.dir.files, path, func(f vfs.File, size int64) error {
		options := s.loadOptions(func(skipped *rdb.Error) { r.problem("%s: %v", path, skipped) })
		if info, err := image.Check(context.Background(), f, size, options); err != nil {
			r.problem("%s: %v", path, err)
		} else {
			r.fact("%s: RDB version %d, %d keys, %d function libraries", path, info.Version, info.Keys, len(info.Libraries))
		}
		return nil
	})
}

// Check loads what a start would, and goes on past whatever would stop it. It takes the place of Start, and changes
// no file. Its error is for what keeps it from looking.
func (s *Store) Check() (r Report, err error) {
	s.work.Lock()
	defer s.work.Unlock()
	s.setLoading(true)
	err = s.dir.open()
	m, rebuilt := s.dir.current(), isDamage(err)
	if rebuilt {
		_ = r.damage(err, "The other files are read without it, and cannot show whether the newest are missing")
		m, err = s.dir.survey()
	}
	if err != nil {
		return r, err
	}
	if m.blank() && !rebuilt {
		err = s.checkRedis(&r)
		return r, err
	}
	if err := errors.Join(s.checkSnapshot(m, &r), s.checkJournal(m, &r)); err != nil || rebuilt {
		return r, err
	}
	// The copy is not needed for a start, but it is what backups take.
	name := s.settings.Load().DBFilename
	switch found, known, err := s.dir.findDump(name); {
	case found == nil:
		return r, err
	case !known:
		r.problem("%v", s.dir.checkDump(name))
	case found.ours:
		err = s.checkFile(s.dir.dumpPath(name), &r)
		return r, err
	}
	return r, nil
}

func (s *Store) checkSnapshot(m manifest, r *Report) error {
	path := s.dir.join(snapshotName(m.snapshot))
	const cost = "Keys in that part cannot be read, and the journal's writes to them find nothing there"
	var other error
	info, err := s.loadSnapshot(m, func(skipped *rdb.Error) {
		other = cmp.Or(other, r.damage(judgeSnapshot(path, m, image.Info{}, skipped), cost))
	})
	if m.snapshot != 0 {
		r.fact("%s: %d keys, %d function libraries", path, info.Keys, len(info.Libraries))
	}
	return cmp.Or(other, r.damage(err, cost))
}

func (s *Store) checkJournal(m manifest, r *Report) error {
	reading, err := s.replay(m, func(failure error) error {
		r.problem("%v", failure)
		return nil
	})
	s.end = reading.Furthest
	if r.fact("The journal: %d writes", reading.Frames); err == nil && reading.Unclean {
		r.fact("The last stop was not clean; a start drops a torn end of %d bytes", reading.DroppedBytes)
	}
	return r.damage(err, fmt.Sprintf("The writes from there on, at least %d bytes of them, cannot be read", reading.DroppedBytes))
}

// checkRedis verifies what a first start would load.
func (s *Store) checkRedis(r *Report) error {
	found, err := s.findRedis()
	if found == nil || err != nil {
		return cmp.Or(err, fmt.Errorf("no data in %s: %w", s.settings.Load().Dir, fs.ErrNotExist))
	}
	for _, file := range found.Files {
		r.fact("A first start loads %s", file)
	}
	note := func(err error) { r.problem("%v", err) }
	if err := s.loadRedis(found, note); err != nil {
		note(err)
	}
	return nil
}

// survey works out a manifest from the files: the newest snapshot that was finished, and the segments.
func (d *directory) survey() (m manifest, err error) {
	names, err := d.files.List(d.path)
	if err != nil {
		return m, err
	}
	for _, name := range slices.Backward(names) {
		number, ok := snapshotNumber(name)
		if ok && vfs.WithFile(d.files, d.join(name), func(f vfs.File, size int64) error {
			info, err := image.Describe(f, size)
			if err == nil {
				_, err = fmt.Sscan(info.Aux[auxPosition], &m.position)
			}
			return err
		}) == nil {
			m.snapshot = number
			break
		}
	}
	m.journal, err = journal.Survey(d.files, d.path, m.position)
	return m, err
}
