package sorrel

import (
	"io"
	"io/fs"

	"github.com/sorreldb/sorrel/internal/vfs"
)

// noFiles is the file system of a DB in memory. It keeps a dump.rdb in the working directory from being loaded, and SAVE
// from writing one.
type noFiles struct{}

func (noFiles) Open(string) (vfs.File, error)   { return nil, fs.ErrNotExist }
func (noFiles) Update(string) (vfs.File, error) { return nil, fs.ErrNotExist }
func (noFiles) List(string) ([]string, error)   { return nil, fs.ErrNotExist }
func (noFiles) Lock(string) (io.Closer, error)  { return nil, fs.ErrNotExist }
func (noFiles) Remove(string) error             { return fs.ErrNotExist }

func (noFiles) Create(string) (vfs.File, error) { return nil, errNoDir }
func (noFiles) Rename(_, _ string) error        { return errNoDir }
func (noFiles) Link(_, _ string) error          { return errNoDir }
func (noFiles) Mkdir(string) error              { return errNoDir }
func (noFiles) SyncDir(string) error            { return errNoDir }
