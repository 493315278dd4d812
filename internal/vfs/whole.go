package vfs

import (
	"errors"
	"io"
	"path/filepath"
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
	if err = fill(&appender{file: f}); err == nil {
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

// Contents returns a fill function that copies a file.
func Contents(files FS, name string) func(io.Writer) error {
	return func(w io.Writer) error {
		f, err := files.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		size, err := f.Size()
		if err != nil {
			return err
		}
		_, err = io.CopyBuffer(w, io.NewSectionReader(f, 0, size), make([]byte, min(size+1, 256<<10)))
		return err
	}
}

type appender struct {
	file         File
	size, synced int64
}

func (a *appender) Write(data []byte) (int, error) {
	n, err := a.file.WriteAt(data, a.size)
	if a.size += int64(n); err == nil && a.size-a.synced >= syncEveryBytes {
		a.synced, err = a.size, a.file.Sync()
	}
	return n, err
}
