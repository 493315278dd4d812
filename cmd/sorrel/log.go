package main

import (
	"io"
	"log/slog"
	"math"
	"os"

	"github.com/sorreldb/sorrel/internal/config"
)

// openLog returns a logger that follows the loglevel setting, and a function
// that flushes it. slog's text format escapes control characters, so a client's
// text cannot forge a line.
func openLog(store *config.Store) (log *slog.Logger, flush func(), err error) {
	var out io.Writer = os.Stdout
	if cfg := store.Current(); cfg.LogFile != "" {
		if out, err = openLogFile(inDir(cfg, cfg.LogFile)); err != nil {
			return nil, nil, err
		}
	}
	queue := newLogQueue(out)
	return slog.New(slog.NewTextHandler(queue, &slog.HandlerOptions{Level: liveLevel{store}})), queue.flush, nil
}

// liveLevel reads the level from the settings each time it is asked.
type liveLevel struct{ store *config.Store }

func (l liveLevel) Level() slog.Level {
	switch l.store.Current().LogLevel {
	case "debug":
		return math.MinInt
	case "verbose":
		return slog.LevelDebug
	case "warning":
		return slog.LevelWarn
	case "nothing":
		return math.MaxInt
	default:
		return slog.LevelInfo
	}
}
