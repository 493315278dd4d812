package conformance

import (
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
)

// The checks here see a command after mutation, when any word may be anywhere.

// briefWait admits a blocking command unless its timeout, counted from the end
// if at is negative, could be long or infinite.
func briefWait(at int) func(words) bool {
	return func(w words) bool {
		timeout := w.at((at + len(w)) % len(w))
		return timeout == "" || unicode.IsLetter(rune(timeout[0])) || slices.Contains(timeouts, timeout)
	}
}

// modestDraw rejects a negative count that would produce an endless reply.
func modestDraw(w words) bool {
	count, ok := w.integer(2)
	return !ok || count >= -1000 || count == math.MinInt64
}

// modestOffset rejects an offset that is large but not refused.
func modestOffset(w words) bool {
	offset, ok := w.integer(2)
	return !ok || offset <= 1000 || offset >= 512<<20
}

// knownUser rejects a failing login, which Redis 8.8 does not answer at all
// while earlier replies of the pipeline are unsent.
func knownUser(w words) bool {
	if w.name() == "auth" {
		return len(w) != 3 || w[1] == "default"
	}
	return !slices.ContainsFunc(w.following("AUTH"), func(i int) bool { return i+1 < len(w) && w[i] != "default" })
}

// plainKeys also rejects a destination that is named STORE, for which Redis reports the word after it, and a
// GEORADIUS with several, of which Redis reports the first and writes the last.
func plainKeys(w words) bool {
	if strings.HasPrefix(strings.ToLower(w.at(2)), "georadius") && len(w.following("STORE"))+len(w.following("STOREDIST")) > 1 {
		return false
	}
	return plainBitfield(w[min(2, len(w)):]) && plainKeyCount(w) && !slices.ContainsFunc(w.following("STORE"), func(i int) bool { return strings.EqualFold(w.at(i), "STORE") })
}

// plainKeyCount rejects COMMAND GETKEYS where a count of keys could be malformed,
// as "1x" is. Redis then reads its first digits, though the command itself fails.
func plainKeyCount(w words) bool {
	return !slices.ContainsFunc([]int{3, 4}, func(i int) bool {
		n, ok := w.integer(i)
		return strings.IndexAny(strings.TrimLeft(w.at(i), " +-"), "0123456789") == 0 && (!ok || w.at(i)[0] == '+' || n != int64(int32(n)))
	})
}

// oneReply rejects SET with GET and a digest of the wrong length, which Redis
// 8.8 answers twice: with the old value and then an error.
func oneReply(w words) bool {
	digests := append(w.following("IFDEQ"), w.following("IFDNE")...)
	return !w.has("GET") || !slices.ContainsFunc(digests, func(i int) bool { return len(w.at(i)) != 16 })
}

// Relative lifetimes are whole slots, and no slot is used twice. So nothing
// expires during a run, and GT and LT never compare two deadlines that only
// the passing of time sets apart. All of them end before fixedDeadlinesFrom.
const (
	lifetimeSlot  = 1000 * time.Second
	lifetimeSlots = 300_000
)

// lifetimes is the set of slots in use.
type lifetimes map[int64]bool

// bareLifetimes are the commands whose second argument is a lifetime.
var bareLifetimes = map[string]time.Duration{
	"expire": time.Second, "hexpire": time.Second, "setex": time.Second,
	"pexpire": time.Millisecond, "hpexpire": time.Millisecond, "psetex": time.Millisecond, "restore": time.Millisecond,
}

// admit reports whether every lifetime in w is invalid, over or in a free slot.
func (l lifetimes) admit(w words) bool {
	if unit, ok := bareLifetimes[w.name()]; ok && !l.claim(w, 2, unit) {
		return false
	}
	return !slices.ContainsFunc(w.following("EX"), func(i int) bool { return !l.claim(w, i, time.Second) }) &&
		!slices.ContainsFunc(w.following("PX"), func(i int) bool { return !l.claim(w, i, time.Millisecond) })
}

func (l lifetimes) claim(w words, i int, unit time.Duration) bool {
	n, ok := w.integer(i)
	// Within a day of the limit, adding the present overflows.
	overflows := n > (math.MaxInt64-86_400_000)/unit.Milliseconds()
	if !ok || n <= 0 || overflows {
		return true
	}
	perSlot := int64(lifetimeSlot / unit)
	slot := n / perSlot
	if n%perSlot != 0 || slot > lifetimeSlots || l[slot] {
		return false
	}
	l[slot] = true
	return true
}
