package vfs

import (
	"errors"
	"io"
	"path/filepath"
	"sync/atomic"
)

// TempSuffix ends the name of a file that is still being written.
const TempSuffix = ".tmp"

// A long file is synced piece by piece, so that the journal's syncs never queue behind all of it.
const syncEveryBytes = 4 << 20

// ReadFile returns a file's contents, up to a limit.
func ReadFile(files FS, name string, limit int64) ([]byte, error) {
	f, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.NewSectionReader(f, 0, limit))
}

// WriteFile creates a file, lets fill write it, and syncs it. After an error there is no such file.
func WriteFile(files FS, name string, fill func(io.Writer) error) error {
	f, err := files.Create(name)
	if err != nil {
		return err
	}
	if err = fill(io.NewOffsetWriter(&Paced{File: f}, 0)); err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err != nil {
		_ = files.Remove(name) // the first error is the one to report
	}
	return err
}

// Replace is WriteFile, but atomic and with a durable name. After an error, the name has either contents.
func Replace(files FS, name string, fill func(io.Writer) error) error {
	if err := WriteFile(files, name+TempSuffix, fill); err != nil {
		return err
	}
	if err := files.Rename(name+TempSuffix, name); err != nil {
		_ = files.Remove(name + TempSuffix) // the first error is the one to report
		return err
	}
	return files.SyncDir(filepath.Dir(name))
}

// WithFile opens a file for as long as use takes.
func WithFile(files FS, name string, use func(f File, size int64) error) error {
	f, err := files.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	size, err := f.Size()
	if err != nil {
		return err
	}
	return use(f, size)
}

// Contents returns a fill function that copies a file.
func Contents(files FS, name string) func(io.Writer) error {
	return func(w io.Writer) error {
		return WithFile(files, name, func(f File, size int64) error {
			_, err := io.CopyBuffer(w, io.NewSectionReader(f, 0, size), make([]byte, min(size+1, 256<<10)))
			return err
		})
	}
}

// Paced writes a long file, and syncs it on the way. It is safe for concurrent use.
type Paced struct {
	File     File
	unsynced atomic.Int64
}

func (p *Paced) WriteAt(data []byte, offset int64) (int, error) {
	n, err := p.File.WriteAt(data, offset)
	if err == nil && p.unsynced.Add(int64(n)) >= syncEveryBytes {
		p.unsynced.Store(0)
		err = p.File.Sync()
	}
	return n, err
}
