package group

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// Check verifies the files of a node that is not running, and describes them. It changes none.
func Check(files vfs.FS, cfg *config.Values) (facts []string, err error) {
	d := &directory{files: files, path: filepath.Join(cfg.Dir, DirName)}
	defer func() { err = errors.Join(d.advise(err), d.close()) }()
	if err := d.read(); err != nil {
		return nil, err
	}
	l := &raftLog{dir: d}
	reading, err := l.recover()
	if err != nil {
		return nil, err
	}
	now := l.view()
	facts = append(facts, fmt.Sprintf("%s: node %012x of a group of %d, with entries up to %d, of which %d are known to be committed; a torn end of %d bytes",
		d.path, d.current().Node, len(now.roster.Members), now.last, now.committed, reading.DroppedBytes))
	if now.snapshot.Index == 0 {
		return facts, nil
	}
	s, info, err := l.readSnapshot(func(f vfs.File, size int64) (image.Info, error) {
		return image.Check(context.Background(), f, size, image.LoadOptions{Limits: rdb.LimitsOf(cfg), Workers: 1})
	})
	if err != nil {
		return facts, err
	}
	return append(facts, fmt.Sprintf("%s: %d keys, %d function libraries, as of entry %d", d.snapshotPath(s.Number), info.Keys, len(info.Libraries), s.Index)), nil
}
