package group

import (
	"errors"
	"strconv"
	"time"

	"github.com/sorreldb/sorrel/internal/persist"
	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// auxIndex names a snapshot's field that holds its index in the log.
const auxIndex = "sorrel-index"

// load replaces the data with the snapshot's.
func (a *applier) load() error {
	began := time.Now()
	a.setLoading(true)
	a.empty()
	s, info, err := a.log.readSnapshot(func(f vfs.File, size int64) (image.Info, error) {
		return image.Load(a.ctx, a.engine, f, size, a.loadOptions())
	})
	if err != nil {
		return err
	}
	defer a.replayer.Pause()
	if err := errors.Join(a.replayer.Libraries(info.Libraries...), a.replayer.ImportState(info.Aux[image.ImportField])); err != nil {
		return err
	}
	a.replayer.Pause()
	if err := a.adopt(s.Roster.Records[SlotsRecord].Value); err != nil {
		return err
	}
	a.applied, a.partial, a.stale = s.Index, nil, false
	a.logger.Info("Loaded the snapshot", "keys", info.Keys, "index", s.Index, "took", time.Since(began).Round(time.Millisecond))
	return nil
}

func (n *Node) loadOptions() image.LoadOptions {
	return image.LoadOptions{Limits: rdb.LimitsOf(n.options.Config.Current()), Workers: max(1, n.options.Cores)}
}

// readSnapshot passes the present snapshot's file to read, and judges the outcome.
func (l *raftLog) readSnapshot(read func(f vfs.File, size int64) (image.Info, error)) (s *snapshotMeta, info image.Info, err error) {
	s, f, err := l.openSnapshot()
	if err == nil {
		defer f.Close()
		var size int64
		if size, err = f.Size(); err == nil {
			info, err = read(f, size)
		}
	}
	return s, info, judgeSnapshot(l.dir.snapshotPath(s.Number), s, info, err)
}

func judgeSnapshot(path string, s *snapshotMeta, info image.Info, err error) error {
	return persist.JudgeSnapshot(path, err, info.Aux[auxIndex] == strconv.FormatUint(s.Index, 10))
}

// empty follows setLoading.
func (a *applier) empty() {
	a.snapshots.interrupt()
	a.replayer.Empty()
}

func (n *Node) finishLoading() {
	n.engine.PauseExpiry(false)
	n.change(func(v *view) { v.loaded = true })
	n.setLoading(false)
}
