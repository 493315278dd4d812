package replica

import (
	"errors"
	"fmt"
	"os"
)

// spool is a temporary file for a full copy. It is never synced, so it seldom gets further than the page cache.
type spool struct {
	*os.File
	named bool
}

// newSpool makes one in the data directory or, for a cache that cannot write there, wherever it can.
func newSpool(dataDir string) (*spool, error) {
	var failures error
	for _, dir := range []string{dataDir, os.TempDir(), "/dev/shm"} {
		f, err := os.CreateTemp(dir, "sorrel-copy-*.tmp")
		if err == nil {
			// Without a name it cannot outlast a crash. Windows does not allow that.
			return &spool{File: f, named: os.Remove(f.Name()) != nil}, nil
		}
		failures = errors.Join(failures, err)
	}
	return nil, fmt.Errorf("making a temporary file for a full copy: %w", failures)
}

func (s *spool) discard() {
	if _ = s.Close(); s.named { // nothing in it is needed any more
		_ = os.Remove(s.Name())
	}
}
