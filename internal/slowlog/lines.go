package slowlog

import (
	"log/slog"

	"github.com/sorreldb/sorrel/internal/resp"
)

// maxLineBytes bounds the request in a line of the server's log, and the client's name, whatever the Log keeps.
const maxLineBytes = 1 << 10

// ration limits the lines in a second.
type ration struct {
	second           int64
	written, skipped int
}

// admit reports whether a line may be written, and if so how many have not been since the last.
func (r *ration) admit(second int64, perSecond int) (skipped int, ok bool) {
	if second != r.second {
		r.second, r.written = second, 0
	}
	if perSecond == 0 {
		return 0, false
	} else if r.written >= perSecond {
		r.skipped++
		return 0, false
	}
	skipped, r.skipped, r.written = r.skipped, 0, r.written+1
	return skipped, true
}

func (e *Entry) writeLine(logger *slog.Logger, hideData bool, skipped int) {
	args := "(redacted)"
	if !hideData {
		args = quoteUpTo(maxLineBytes, e.Args[1:])
	}
	logger.Info("Slow command", "id", e.ID, "micros", e.Spent.Microseconds(), "command", e.Command, "args", args,
		"addr", e.Addr, "name", e.ClientName[:min(len(e.ClientName), maxLineBytes)], "skipped", skipped)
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
