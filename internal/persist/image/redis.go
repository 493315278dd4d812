package image

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/rdb"
	"github.com/sorreldb/sorrel/internal/vfs"
)

// RedisSettings is the settings that decide what Redis loads, under the same names.
type RedisSettings struct {
	Dir, DBFilename, AppendFilename, AppendDirname string
	// AppendOnly chooses the log when there is a snapshot too. If there is only one of them, that is used.
	AppendOnly bool
	// LoadTruncated and CorruptTailBytes are aof-load-truncated and aof-load-corrupt-tail-max-size.
	LoadTruncated    bool
	CorruptTailBytes int64
}

// RedisData is what Redis has left in a directory. Its files are only ever read.
type RedisData struct {
	// Files are those that will be loaded, in order, and Bytes is their size.
	Files []string
	Bytes int64
	// Ignored names the snapshot or the log, if there are both.
	Ignored string
	// Dropped is how many bytes at the end of the log were not whole commands or transactions, once it has been read.
	Dropped int64

	files    vfs.FS
	settings RedisSettings
	isLog    bool
}

// FindRedis returns the data that Redis would load, or nil if there is none.
func FindRedis(files vfs.FS, s RedisSettings) (*RedisData, error) {
	d := &RedisData{files: files, settings: s}
	snapshot := filepath.Join(s.Dir, s.DBFilename)
	hasSnapshot, err := vfs.Exists(files, snapshot)
	if err != nil {
		return nil, err
	}
	log, logName, err := findLog(files, s)
	switch {
	case hasSnapshot && (!s.AppendOnly || log == nil && err == nil):
		d.Files, d.Ignored = []string{snapshot}, logName
	case err != nil || log == nil:
		return nil, err
	default:
		if d.Files, d.isLog = log, true; hasSnapshot {
			d.Ignored = snapshot
		}
	}
	for _, name := range d.Files {
		if err := d.open(name, func(_ vfs.File, size int64) error { d.Bytes += size; return nil }); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// findLog returns the files of the log, and the name of its manifest or its one file.
func findLog(files vfs.FS, s RedisSettings) (log []string, name string, err error) {
	dir, single := filepath.Join(s.Dir, s.AppendDirname), filepath.Join(s.Dir, s.AppendFilename)
	name = filepath.Join(dir, s.AppendFilename+".manifest")
	text, err := vfs.ReadFile(files, name, maxManifestBytes)
	if err == nil {
		log, err = parseManifest(text)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, name, fmt.Errorf("reading %s: %w", name, err)
	}
	for i := range log {
		log[i] = filepath.Join(dir, log[i])
	}
	// Redis 7 takes over an older one's single file by listing it, and then moving it into the directory.
	moved := len(log) > 0
	if len(log) == 1 && filepath.Base(log[0]) == s.AppendFilename {
		if moved, err = vfs.Exists(files, log[0]); err != nil {
			return nil, name, err
		}
	}
	if !moved {
		if found, err := vfs.Exists(files, single); found || err != nil {
			return []string{single}, single, err
		}
	}
	if log == nil {
		name = ""
	}
	return log, name, nil
}

func (d *RedisData) open(name string, use func(file vfs.File, size int64) error) error {
	err := vfs.WithFile(d.files, name, use)
	if err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	return nil
}

// Replay takes what Redis's files hold besides keys. An error from either function ends the load.
type Replay struct {
	// Library is given the source of each library of functions, before any command that follows it.
	Library func(source string) error
	// Command is given each command of the log, but for SELECT, MULTI and EXEC. args is valid until it returns.
	Command func(db int, args [][]byte) error
}

// Load loads the data into an engine, on the terms of the function Load. The result is of the keys that did not come
// as commands.
func (d *RedisData) Load(ctx context.Context, e *engine.Engine, o LoadOptions, replay Replay) (Info, error) {
	p := newLoad(ctx, e, o)
	for i, name := range d.Files {
		err := d.open(name, func(file vfs.File, size int64) error {
			return d.loadFile(p, file, size, i == len(d.Files)-1, replay)
		})
		if err != nil {
			return p.info, err
		}
	}
	return p.info, nil
}

func (d *RedisData) loadFile(p *pass, file io.ReaderAt, size int64, last bool, replay Replay) error {
	head, err := readAt(file, nil, 0, min(size, rdb.HeaderBytes))
	known := len(p.info.Libraries)
	switch p.info.Bytes = 0; {
	case err != nil:
	case !d.isLog:
		_, err = p.read(file, size)
	case rdb.HasHeader(head):
		err = p.readInOrder(file, size)
	}
	for i := known; i < len(p.info.Libraries) && err == nil; i++ {
		err = replay.Library(p.info.Libraries[i])
	}
	if err != nil || !d.isLog {
		return err
	}
	start := p.info.Bytes
	r := commandReader{in: bufio.NewReaderSize(io.NewSectionReader(file, start, size-start), chunkBytes), offset: start, size: size}
	err = r.each(func(db int, args [][]byte) error {
		if r.offset-start >= chunkBytes {
			if err := p.advance(r.offset-start, 0); err != nil {
				return err
			}
			start = r.offset
		}
		return replay.Command(db, args)
	})
	cutShort, left := errors.Is(err, rdb.ErrTruncated), size-r.sound
	switch {
	case err == nil:
	case last && (cutShort && d.settings.LoadTruncated || errors.Is(err, errNotCommand) && left <= d.settings.CorruptTailBytes):
		d.Dropped = left
	case last && cutShort:
		return &rdb.Error{Offset: r.sound, Err: fmt.Errorf("%w; set aof-load-truncated to yes to load what comes before", err)}
	default:
		return &rdb.Error{Offset: r.sound, Err: err}
	}
	return p.advance(size-start, 0)
}
