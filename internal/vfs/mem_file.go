package vfs

import (
	"io"
	"io/fs"
	"slices"
	"syscall"
	"time"
)

// write is one that has not been synced. Its data never changes.
type write struct {
	offset int
	data   []byte
}

func (w write) apply(contents []byte) []byte {
	if short := w.offset + len(w.data) - len(contents); short > 0 {
		contents = append(contents, make([]byte, short)...)
	}
	copy(contents[w.offset:], w.data)
	return contents
}

type memFile struct {
	fs               *Mem
	node             *node
	name             string
	writable, closed bool
}

func (f *memFile) do(op Op, run func(fault error) error) error {
	return f.fs.do(op, f.name, func(fault error) error {
		if f.closed {
			return fs.ErrClosed
		}
		return run(fault)
	})
}

func (f *memFile) ReadAt(data []byte, offset int64) (n int, err error) {
	err = f.do(OpRead, func(fault error) error {
		if fault == nil && offset < int64(len(f.node.data)) {
			n = copy(data, f.node.data[offset:])
		}
		return fault
	})
	if err == nil && n < len(data) {
		err = io.EOF
	}
	return n, err
}

func (f *memFile) WriteAt(data []byte, offset int64) (n int, err error) {
	err = f.do(OpWrite, func(fault error) error {
		if !f.writable {
			return fs.ErrPermission
		}
		if n = len(data); fault != nil {
			n /= 2
		}
		if f.fs.capacity > 0 {
			limit := int64(len(f.node.data)) + max(0, f.fs.capacity-f.fs.root.used())
			if offset+int64(n) > limit {
				n, fault = int(max(0, limit-offset)), syscall.ENOSPC
			}
		}
		if n > 0 {
			w := write{int(offset), slices.Clone(data[:n])}
			f.node.data, f.node.writes, f.node.modified = w.apply(f.node.data), append(f.node.writes, w), time.Now()
		}
		return fault
	})
	return n, err
}

func (f *memFile) Size() (size int64, err error) {
	err = f.do(OpSize, func(fault error) error {
		size = int64(len(f.node.data))
		return fault
	})
	return size, err
}

func (f *memFile) Modified() (modified time.Time, err error) {
	err = f.do(OpSize, func(fault error) error {
		modified = f.node.modified
		return fault
	})
	return modified, err
}

func (f *memFile) Sync() error { return f.do(OpSync, f.node.sync) }

// sync forgets the writes even when it fails, as Linux does.
func (n *node) sync(fault error) error {
	if fault == nil {
		for _, w := range n.writes {
			n.diskData = w.apply(n.diskData)
		}
	}
	n.writes = nil
	return fault
}

func (f *memFile) Refresh() error {
	return f.do(OpSync, func(fault error) error {
		if f.node.sync(fault) == nil {
			f.node.data = slices.Clone(f.node.diskData)
		}
		return fault
	})
}

func (f *memFile) Direct(bool) {}

func (f *memFile) Close() error {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	if f.closed {
		return fs.ErrClosed
	}
	f.closed = true
	return nil
}
