package vfs

import (
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// Op names an operation to a Mem's hook.
type Op string

// The operations.
const (
	OpCreate  Op = "create"
	OpOpen    Op = "open"
	OpRename  Op = "rename"
	OpLink    Op = "link"
	OpRemove  Op = "remove"
	OpMkdir   Op = "mkdir"
	OpList    Op = "list"
	OpSyncDir Op = "syncdir"
	OpLock    Op = "lock"
	OpRead    Op = "read"
	OpWrite   Op = "write"
	OpSize    Op = "size"
	OpSync    Op = "sync"
)

// Mem is a file system in memory, for tests.
type Mem struct {
	hook atomic.Pointer[func(Op, string) error]

	mu       sync.Mutex
	root     *node
	capacity int64 // 0 for no limit
}

// node is a file or a directory: as programs see it, as the disk has it, and the changes between the two.
type node struct {
	data, diskData []byte
	writes         []write
	modified       time.Time

	entries, diskEntries map[string]*node // nil in a file
	changes              []change
	locked               bool
}

// change is an atomic change to a directory: one name goes, one comes, or both.
type change struct {
	removed, added string
	node           *node
}

func (c change) apply(entries map[string]*node) {
	if delete(entries, c.removed); c.node != nil {
		entries[c.added] = c.node
	}
}

func (dir *node) change(c change) {
	c.apply(dir.entries)
	dir.changes = append(dir.changes, c)
}

func newDir() *node { return &node{entries: map[string]*node{}, diskEntries: map[string]*node{}} }

// NewMem returns a file system that holds nothing but the given directories and their parents.
func NewMem(dirs ...string) *Mem {
	m := &Mem{root: newDir()}
	for _, dir := range dirs {
		at := m.root
		for _, name := range split(dir) {
			if at.entries[name] == nil {
				at.entries[name] = newDir()
				at.diskEntries[name] = at.entries[name]
			}
			at = at.entries[name]
		}
	}
	return m
}

// SetHook has a function called before every operation, or none if it is nil. An error from it fails the
// operation: a write is left half done, and a sync loses what it should have saved. The hook may block, or take
// a PowerCut or a Kill.
func (m *Mem) SetHook(hook func(op Op, name string) error) { m.hook.Store(&hook) }

// SetCapacity limits the total size of the files. Zero lifts the limit.
func (m *Mem) SetCapacity(bytes int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.capacity = bytes
}

// Used returns the total size of the files.
func (m *Mem) Used() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.root.used()
}

func (n *node) used() int64 {
	total := int64(len(n.data))
	for _, child := range n.entries {
		total += child.used()
	}
	return total
}

// do asks the hook, and then runs an operation under the lock. fault is the hook's answer.
func (m *Mem) do(op Op, name string, run func(fault error) error) (err error) {
	if hook := m.hook.Load(); hook != nil && *hook != nil {
		err = (*hook)(op, name)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if err = run(err); err != nil {
		return &fs.PathError{Op: string(op), Path: name, Err: err}
	}
	return nil
}

// at runs an operation on a name in a directory that exists.
func (m *Mem) at(op Op, name string, run func(dir *node, base string) error) error {
	return m.do(op, name, func(fault error) error {
		if fault != nil {
			return fault
		}
		dir := m.find(filepath.Dir(name))
		if dir == nil || dir.entries == nil {
			return fs.ErrNotExist
		}
		return run(dir, filepath.Base(name))
	})
}

// on runs an operation on a file or directory that exists.
func (m *Mem) on(op Op, name string, run func(*node) error) error {
	return m.at(op, name, func(*node, string) error {
		if n := m.find(name); n != nil {
			return run(n)
		}
		return fs.ErrNotExist
	})
}

func split(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(filepath.Clean(path)), func(r rune) bool { return r == '/' })
}

func (m *Mem) find(path string) *node {
	at := m.root
	for _, name := range split(path) {
		if at = at.entries[name]; at == nil {
			return nil
		}
	}
	return at
}

func (m *Mem) Create(name string) (file File, err error) {
	err = m.at(OpCreate, name, func(dir *node, base string) error {
		n := &node{}
		dir.change(change{added: base, node: n})
		file = &memFile{fs: m, node: n, name: name, writable: true}
		return nil
	})
	return file, err
}

func (m *Mem) Open(name string) (File, error)   { return m.open(name, false) }
func (m *Mem) Update(name string) (File, error) { return m.open(name, true) }

func (m *Mem) open(name string, writable bool) (file File, err error) {
	err = m.on(OpOpen, name, func(n *node) error {
		file = &memFile{fs: m, node: n, name: name, writable: writable}
		return nil
	})
	return file, err
}

func (m *Mem) Rename(from, to string) error {
	return m.on(OpRename, from, func(n *node) error {
		if filepath.Dir(from) != filepath.Dir(to) {
			return syscall.EXDEV
		}
		m.find(filepath.Dir(from)).change(change{filepath.Base(from), filepath.Base(to), n})
		return nil
	})
}

func (m *Mem) Link(from, to string) error {
	return m.add(OpLink, to, func() *node { return m.find(from) })
}
func (m *Mem) Mkdir(name string) error { return m.add(OpMkdir, name, newDir) }

func (m *Mem) add(op Op, name string, source func() *node) error {
	return m.at(op, name, func(dir *node, base string) error {
		n := source()
		if n == nil {
			return fs.ErrNotExist
		} else if dir.entries[base] != nil {
			return fs.ErrExist
		}
		dir.change(change{added: base, node: n})
		return nil
	})
}

func (m *Mem) Remove(name string) error {
	return m.on(OpRemove, name, func(n *node) error {
		if len(n.entries) > 0 {
			return syscall.ENOTEMPTY
		}
		m.find(filepath.Dir(name)).change(change{removed: filepath.Base(name)})
		return nil
	})
}

func (m *Mem) List(dir string) (names []string, err error) {
	err = m.on(OpList, dir, func(n *node) error {
		names = slices.Sorted(maps.Keys(n.entries))
		return nil
	})
	return names, err
}

func (m *Mem) SyncDir(dir string) error {
	return m.on(OpSyncDir, dir, func(n *node) error {
		n.diskEntries, n.changes = maps.Clone(n.entries), nil
		return nil
	})
}

func (m *Mem) Lock(dir string) (lock io.Closer, err error) {
	err = m.on(OpLock, dir, func(n *node) error {
		if n.locked {
			return ErrLocked
		}
		n.locked, lock = true, memLock{m, n}
		return nil
	})
	return lock, err
}

type memLock struct {
	fs  *Mem
	dir *node
}

func (l memLock) Close() error {
	l.fs.mu.Lock()
	defer l.fs.mu.Unlock()
	l.dir.locked = false
	return nil
}
