package vfs

import (
	"errors"
	"io"
	"io/fs"
	"time"
)

// BlockBytes is the alignment of the offsets and lengths that direct writes need.
const BlockBytes = 4096

// ErrLocked is the cause when another holds a lock.
var ErrLocked = errors.New("locked by another process")

// FS is a file system. Its errors name the file, and match fs.ErrNotExist and fs.ErrExist where those apply.
type FS interface {
	// Create makes an empty file. One that had the name is unlinked, not emptied.
	Create(name string) (File, error)
	// Open opens a file for reading.
	Open(name string) (File, error)
	// Update opens a file for reading and writing.
	Update(name string) (File, error)
	// Rename gives a file another name in the same directory, replacing any file of that name.
	Rename(from, to string) error
	// Link gives a file a second name. Not every file system can.
	Link(from, to string) error
	Remove(name string) error
	Mkdir(name string) error
	// List returns the names in a directory, in order.
	List(dir string) ([]string, error)
	SyncDir(dir string) error
	// Lock keeps other callers of Lock out of a directory, until Close or the end of the process.
	Lock(dir string) (io.Closer, error)
}

// File is an open file. Sync may run beside the other methods.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	// Modified returns the time of the last write.
	Modified() (time.Time, error)
	// Sync makes the contents durable.
	Sync() error
	// Refresh is Sync for a file that another process wrote. It also forgets the cached contents, which after a
	// failed Sync can differ from the disk's.
	Refresh() error
	// Direct asks that writes of whole blocks from a NewBlocks buffer bypass the cache. It is only a hint.
	Direct(on bool)
}

// NewBlocks returns a buffer that suits direct writes.
func NewBlocks(size int) []byte {
	const largeObject = 64 << 10 // Go starts such an object at a page
	return make([]byte, size, max(size, largeObject))
}

// Exists reports whether there is a file or directory of that name.
func Exists(files FS, name string) (bool, error) {
	f, err := files.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, f.Close()
}

// WithoutPath returns the cause of a file's error, for a client, who is not to be told the path.
func WithoutPath(err error) error {
	if inFile, ok := errors.AsType[*fs.PathError](err); ok {
		return inFile.Err
	}
	return err
}
