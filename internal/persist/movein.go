package persist

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/persist/image"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// moveIn loads what Redis has left in dir, if anything, at the first start. Its files stay as they are.
func (s *Store) moveIn() (loaded bool, err error) {
	began := time.Now()
	found, err := s.findRedis()
	if found == nil || err != nil {
		return false, err
	}
	if err := s.loadRedis(found, nil); err != nil {
		return false, fmt.Errorf("loading Redis's data: %w", err)
	}
	s.Logger.Info("Loaded Redis's data", "files", strings.Join(found.Files, ", "), "took", time.Since(began).Round(time.Millisecond))
	if found.Ignored != "" {
		s.Logger.Warn("Not loaded: of Redis's snapshot and log, the appendonly setting picks one, or else their dates do", "file", found.Ignored)
	}
	if found.Dropped > 0 {
		s.Logger.Warn("Left out the incomplete end of Redis's append-only file", "bytes", found.Dropped)
	}
	return true, nil
}

// findRedis returns what Redis would load. If there are both kinds and appendonly is not given, Redis's default and
// Sorrel's disagree, and it takes the kind that was written last.
func (s *Store) findRedis() (*image.RedisData, error) {
	v := s.settings.Load()
	settings := image.RedisSettings{
		Dir: v.Dir, DBFilename: v.DBFilename, AppendFilename: v.AppendFilename, AppendDirname: v.AppendDirname,
		AppendOnly: v.AppendOnly, LoadTruncated: v.AOFLoadTruncated, CorruptTailBytes: v.AOFLoadCorruptTailMaxSize,
	}
	log, err := image.FindRedis(s.dir.files, settings)
	if log == nil || len(log.Files) == 0 || log.Ignored == "" || s.Config.Given("appendonly") {
		return log, err
	}
	logTime, errLog := s.modified(log.Files[len(log.Files)-1])
	dumpTime, errDump := s.modified(s.dir.dumpPath(v.DBFilename))
	if err := errors.Join(errLog, errDump); err != nil || !dumpTime.After(logTime) {
		return log, err
	}
	settings.AppendOnly = false
	return image.FindRedis(s.dir.files, settings)
}

// warnOfRedisLog is for a start that is not the first. Of a snapshot, checkDump has more to say.
func (s *Store) warnOfRedisLog() {
	v := s.settings.Load()
	for _, name := range []string{v.AppendDirname, v.AppendFilename} {
		if found, _ := vfs.Exists(s.dir.files, s.dir.dumpPath(name)); found && name != "" {
			s.Logger.Warn("Redis's append-only data is left alone: only the first start loads it", "path", s.dir.dumpPath(name))
		}
	}
}

func (s *Store) modified(path string) (at time.Time, err error) {
	err = vfs.WithFile(s.dir.files, path, func(f vfs.File, _ int64) error {
		at, err = f.Modified()
		return err
	})
	return at, err
}

// loadRedis loads Redis's files. If skipped is set, it is told of what would stop that, and the rest is read.
func (s *Store) loadRedis(found *image.RedisData, skipped func(error)) error {
	s.progress.begin(found.Bytes)
	options, judge := s.loadOptions(nil), func(err error) error { return err }
	if skipped != nil {
		options.Skipped = func(err *rdb.Error) { skipped(err) }
		judge = func(err error) error {
			if err != nil {
				skipped(err)
			}
			return nil
		}
	}
	replayer, failures := s.Host.NewReplayer(), 0
	defer replayer.Pause()
	info, err := found.Load(s.ctx, s.Engine, options, image.Replay{
		Library: func(source string) error { return judge(replayer.Libraries(source)) },
		Command: func(db int, args [][]byte) error {
			// Redis passes over a command that fails. These two would have worked there, and data would be missing.
			err := replayer.Command(db, args)
			if !errors.Is(err, ErrReplied) || bytes.EqualFold(args[0], []byte("restore")) || bytes.EqualFold(args[0], []byte("function")) {
				return judge(err)
			}
			if failures++; failures == 1 {
				s.Logger.Warn("A command in Redis's append-only file failed, and is passed over, as are any others", "error", err)
			}
			return nil
		},
	})
	s.warnOfModules(info)
	return err
}

func (s *Store) warnOfModules(info image.Info) {
	if len(info.Modules) > 0 {
		s.Logger.Warn("Left out what modules had stored outside keys", "modules", strings.Join(info.Modules, ", "))
	}
}
