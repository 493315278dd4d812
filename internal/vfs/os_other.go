//go:build !linux

package vfs

import (
	"errors"
	"io/fs"
	"os"
)

// Sync is the os package's here, which on macOS is F_FULLFSYNC.

func (f *osFile) Refresh() error {
	writable, err := os.OpenFile(f.Name(), os.O_RDWR, 0) // Windows syncs only such a file
	if errors.Is(err, fs.ErrPermission) || cannotSync(err) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(writable.Sync(), writable.Close())
}

func (f *osFile) setDirect(bool) error { return errors.ErrUnsupported }
