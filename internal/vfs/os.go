package vfs

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// OS is the operating system's file system.
type OS struct{}

func (OS) Create(name string) (File, error) {
	if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return open(name, os.O_RDWR|os.O_CREATE|os.O_EXCL)
}

func (OS) Open(name string) (File, error)   { return open(name, os.O_RDONLY) }
func (OS) Update(name string) (File, error) { return open(name, os.O_RDWR) }
func (OS) Link(from, to string) error       { return os.Link(from, to) }
func (OS) Remove(name string) error         { return os.Remove(name) }
func (OS) Mkdir(name string) error          { return os.Mkdir(name, 0o755) }

func (OS) List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

type osFile struct {
	*os.File
	direct, neverDirect bool
}

func open(name string, flag int) (File, error) {
	f, err := os.OpenFile(name, flag, 0o644)
	if err != nil {
		return nil, err
	}
	return &osFile{File: f}, nil
}

func (f *osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (f *osFile) Modified() (time.Time, error) {
	info, err := f.Stat()
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func (f *osFile) Direct(on bool) {
	if on != f.direct && !f.neverDirect {
		if f.setDirect(on) == nil {
			f.direct = on
		} else {
			f.neverDirect = on
		}
	}
}

func (f *osFile) WriteAt(data []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(data, offset)
	if err != nil && f.direct && errors.Is(err, syscall.EINVAL) { // this file system wants another alignment
		f.Direct(false)
		f.neverDirect = true
		return f.File.WriteAt(data, offset)
	}
	return n, err
}
