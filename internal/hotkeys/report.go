package hotkeys

import (
	"time"

	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/survey"
)

// Report writes the reply to HOTKEYS GET.
func (s *Session) Report(w *resp.Writer) {
	o, end, active := &s.options, s.end.Load(), int64(0)
	if end == nil {
		end, active = readUsage(), 1
	}
	spent, bytes, byTime, byBytes := s.sum()
	w.Array(1)
	fields := 7
	if o.CPU {
		fields += 3
	}
	if o.Net {
		fields += 2
	}
	w.Map(fields)
	w.IntField("tracking-active", active)
	w.IntField("sample-ratio", o.Sample)
	w.BulkString("selected-slots")
	w.Array(1)
	w.Array(2)
	w.Int(0)
	w.Int(slot.Count - 1)
	w.IntField("all-commands-all-slots-us", spent.Microseconds())
	w.IntField("net-bytes-all-commands-all-slots", bytes)
	w.IntField("collection-start-time-unix-ms", s.startedAt.UnixMilli())
	w.IntField("collection-duration-ms", end.at.Sub(s.start.at).Milliseconds())
	if o.CPU {
		w.IntField("total-cpu-time-user-ms", (end.user - s.start.user).Milliseconds())
		w.IntField("total-cpu-time-sys-ms", (end.system - s.start.system).Milliseconds())
	}
	if o.Net {
		w.IntField("total-net-bytes", bytes)
	}
	if o.CPU {
		writeHottest(w, "by-cpu-time-us", byTime.Top(int(o.Listed)), int64(time.Microsecond))
	}
	if o.Net {
		writeHottest(w, "by-net-bytes", byBytes.Top(int(o.Listed)), 1)
	}
}

func (s *Session) sum() (spent time.Duration, bytes int64, byTime, byBytes survey.Ranking) {
	byTime, byBytes = survey.Ranking{}, survey.Ranking{}
	for i := range s.lanes {
		l := &s.lanes[i]
		l.mu.Lock()
		if spent, bytes = spent+l.spent, bytes+l.bytes; l.byTime != nil {
			byTime.Include(l.byTime)
			byBytes.Include(l.byBytes)
		}
		l.mu.Unlock()
	}
	return spent, bytes, byTime, byBytes
}

func writeHottest(w *resp.Writer, field string, keys []survey.Share, unit int64) {
	w.BulkString(field)
	w.Array(2 * len(keys))
	for _, key := range keys {
		w.IntField(key.Name, (key.Weight+unit-1)/unit)
	}
}
