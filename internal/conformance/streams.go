package conformance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// Generated streams lie in the future, where an automatic ID owes nothing to the clock, and no idempotency
// record lapses.
const firstStreamMs = int64(fixedDeadlinesFrom / time.Millisecond)

var (
	// An idle time is none, or far longer than a run.
	idleTimes = []string{"0", "0", "0", "0", "0", "0", "1000000000", "1000000000", "2000000000", "9000000000000", "-1", "x"}
	oddIDs    = []string{
		"0", "0-0", "0-1", "-", "+", "$", ">", "*", "", "x", "1-", "-1", "1-2-3", "1-*", "(", "(0", "(+", " 1", "+1-01", "1--0",
		"18446744073709551616", "1-18446744073709551615", "(18446744073709551615-18446744073709551615",
	}
	streamPools = map[string][]string{
		"group":    {"g", "g", "g", "g", "g", "g", "g", "g", "g", "h", "h", ""},
		"consumer": {"c", "c", "c", "d", "d", "e", "", "streams"},
		"pid":      {"p", "p", "p", "p", "p", "q", "q", ""}, "iid": {"1", "1", "2", "2", "3", "4", "5", ""},
		"min-idle-time": idleTimes, "ms": idleTimes,
		"unix-time-milliseconds": {"0", "1000", "1000", "2000", "-1", "9000000000000", "x"},
		"milliseconds":           {"1", "1", "1", "-1", "x", "9223372036854775807"},
	}
)

func streamRules() map[string]rule {
	timed := comparison{match: sameButForStreamTimes}
	return map[string]rule{
		"xadd":              {surround: leaveThePresent, fills: true},
		"xread":             {admit: steadyStreamTimes},
		"xreadgroup":        {admit: steadyStreamTimes, comparison: timed, fills: true},
		"xclaim xautoclaim": {admit: steadyStreamTimes},
		"xpending":          {admit: steadyStreamTimes, comparison: timed},
		"xidmprecord":       {admit: func(w words) bool { return isFuture(w.at(4)) }},
		"xtrim":             {}, // "~" is exact too, since blocks end where Redis's nodes do
		"xgroup|create":     {fills: true},
		"xgroup|destroy":    {rarity: 3},

		"xinfo|stream xinfo|consumers": {comparison: timed},
		"xgroup|help xinfo|help":       {comparison: comparison{match: sameType}, rarity: 100},
	}
}

func isFuture(id string) bool {
	ms, _ := strconv.ParseInt(strings.Split(id, "-")[0], 10, 64)
	return ms >= firstStreamMs
}

// streamValue picks a word for a stream command, or returns false to leave that to the general rules.
func (b *builder) streamValue(a argument) (string, bool) {
	if b.declaration.group != "stream" {
		return "", false
	}
	name := b.declaration.name
	switch {
	case streamPools[a.name] != nil:
		return pick(b.generator, streamPools[a.name]), true
	case a.kind == "key" && a.multiple: // as many IDs are to follow
		b.announced = len(b.words) - slices.Index(b.words, "STREAMS")
	case a.name == "threshold" && b.words.has("MAXLEN"):
		return b.mostly(90, func() string { return strconv.Itoa(b.IntN(30)) }, b.integer), true
	case a.name == "id" && name == "xadd" && b.chance(95):
		b.streamIDs++
		return fmt.Sprintf("%d-%s", b.streamMs(0), pick(b.generator, []string{"*", "*", "*", "*", "0", "2"})), true
	case a.name == "id" && name == "xreadgroup" && b.chance(75):
		return ">", true
	case a.name == "id" && name == "xread" && b.chance(30):
		return pick(b.generator, []string{"$", "+", "0"}), true
	case a.name == "start" && b.chance(50):
		return "-", true
	case a.name == "end" && b.chance(50):
		return "+", true
	case (a.name == "start" || a.name == "end") && b.chance(30):
		return "(" + b.streamID(), true
	case a.name == "start", a.name == "end", a.name == "threshold", strings.HasSuffix(a.name, "id"):
		return b.mostly(95, b.streamID, b.from(oddIDs)), true
	case a.name == "field" && b.chance(70): // entries mostly share their names
		return "a", true
	}
	return "", false
}

func (g *generator) streamMs(back int) int64 {
	const idsPerMs = 12
	return firstStreamMs + int64(max(g.streamIDs/idsPerMs-back, 0))
}

// streamID is likely to be that of a recent entry.
func (g *generator) streamID() string {
	ms := g.streamMs(g.IntN(4))
	if g.chance(20) {
		return strconv.FormatInt(ms, 10)
	}
	return fmt.Sprintf("%d-%d", ms, g.IntN(4))
}

// leaveThePresent moves a stream's last ID into the future before it is given an automatic one.
func leaveThePresent(s step, _ protocol) []step {
	w := s.command
	if !slices.Contains(w, "*") {
		return []step{s}
	}
	key, id := w.at(1), fmt.Sprint(firstStreamMs, "-1")
	return []step{stepOf("XADD", key, id, "a", "1"), s}
}

// steadyStreamTimes rejects a wait that could be long, and an idle time that could pass during a run.
func steadyStreamTimes(w words) bool {
	idle := append(w.following("CLAIM"), w.following("IDLE")...)
	if strings.HasSuffix(w.name(), "claim") {
		idle = append(idle, 4)
	}
	return !slices.ContainsFunc(idle, func(i int) bool {
		n, _ := w.integer(i)
		return n > 0 && n < 1e9
	}) && !slices.ContainsFunc(w.following("BLOCK"), func(i int) bool {
		_, ok := w.integer(i)
		return ok && !slices.Contains(streamPools["milliseconds"], w.at(i))
	})
}

// sameButForStreamTimes accepts other times, and another count of the nodes of a stream's index.
func sameButForStreamTimes(x *exchange) bool {
	const recent = 1e12 // a time of day, which a transcript cannot repeat
	return alikeInStream(x.want, x.got, func(name string, want, got int64) bool {
		isTime := strings.HasSuffix(name, "-time") || name == "idle" || name == "inactive"
		near := min(want, got) >= recent || min(want, got) >= 0 && max(want-got, got-want) <= x.slack.Milliseconds()
		return isTime && near || name == "radix-tree-nodes"
	})
}

// alikeInStream lets agree judge numbers that differ, by their names. The time of a pending entry has none, and comes
// just before its count of deliveries.
func alikeInStream(a, b testkit.Reply, agree func(name string, a, b int64) bool) bool {
	if a.Raw == b.Raw || a.Type != b.Type || len(a.Items) == 0 || len(a.Items) != len(b.Items) {
		return a.Raw == b.Raw
	}
	for i, item := range a.Items {
		name, other := "", b.Items[i]
		if i > 0 {
			name = a.Items[i-1].Text
		}
		if i+2 == len(a.Items) && a.Items[i+1].Type == ':' {
			name = "delivery-time"
		}
		if !alikeInStream(item, other, agree) && (item.Type != ':' || other.Type != ':' || !agree(name, item.Int(), other.Int())) {
			return false
		}
	}
	return true
}
