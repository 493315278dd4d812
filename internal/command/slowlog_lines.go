package command

import (
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/resp"
)

// maxSlowLineBytes bounds the request in a line of the log, and the client's name, whatever the slow log keeps.
const maxSlowLineBytes = 1 << 10

// slowLines rations the slow log's lines in the server's log.
type slowLines struct {
	mu               sync.Mutex
	second           int64
	written, skipped int
}

// admit reports whether a line may be written, and if so how many have not been since the last.
func (l *slowLines) admit(second int64, perSecond int) (skipped int, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if second != l.second {
		l.second, l.written = second, 0
	}
	if l.written >= perSecond {
		l.skipped++
		return 0, false
	}
	skipped, l.skipped, l.written = l.skipped, 0, l.written+1
	return skipped, true
}

// logSlow writes an entry of the slow log to the server's log, where it outlives a restart.
func (in *Instance) logSlow(c *Call, entry *slowEntry) {
	cfg := in.config.Current()
	if cfg.SlowlogLinesPerSecond == 0 {
		return
	}
	skipped, ok := in.slowLines.admit(entry.unixSeconds, cfg.SlowlogLinesPerSecond)
	if !ok {
		return
	}
	args := redacted
	if !cfg.HideUserDataFromLog {
		args = quoteUpTo(maxSlowLineBytes, entry.args[1:])
	}
	in.logger.Info("Slow command", "id", entry.id, "micros", int64(entry.spent/time.Microsecond), "command", c.Name(), "args", args,
		"addr", entry.addr, "name", entry.clientName[:min(len(entry.clientName), maxSlowLineBytes)], "skipped", skipped)
}

// quoteUpTo writes words as redis-cli reads them, and stops after about limit of their bytes.
func quoteUpTo(limit int, words []string) string {
	var line []byte
	for i, word := range words {
		if i > 0 {
			line = append(line, ' ')
		}
		if line = resp.AppendQuoted(line, word[:min(len(word), limit)]); len(word) >= limit {
			return string(append(line, "..."...))
		}
		limit -= len(word) + 1
	}
	return string(line)
}
