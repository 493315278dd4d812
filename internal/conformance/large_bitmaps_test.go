package conformance

import (
	"strconv"
	"strings"
	"testing"
)

// largeBitmapScript runs on bitmaps that are too large for a loop, and of different lengths.
const largeBitmapScript = `
SET a $A; SET b $B; SETBIT z 9000001 1; BITOP NOT ones z
BITCOUNT a; BITCOUNT a 77 -78 BIT; BITCOUNT z; BITPOS z 1; BITPOS z 1 5 9000000 BIT; BITPOS ones 0 3; BITPOS a 1 999
BITOP AND d a b; DIGEST d; BITOP OR d b z a; DIGEST d; BITOP XOR d a b d; DIGEST d; BITOP NOT d d; DIGEST d
BITOP DIFF d a b z; DIGEST d; BITOP DIFF1 d b a; DIGEST d; BITOP ANDOR d b a z; DIGEST d; BITOP ONE b a b d absent
BITFIELD a SET i64 20000003 -2 GET u9 20000060; SETBIT a 90000000 0; BITCOUNT a; DEL a
`

func TestLargeBitmaps(t *testing.T) {
	values := map[string]string{"$A": randomText(1, 1_300_001), "$B": randomText(2, 400_003)}
	p := &pair{redis: dialEmptied(t, startRedis(t), resp2), subject: dialEmptied(t, startSubject(t, "auto"), resp2)}
	for command := range strings.SplitSeq(strings.ReplaceAll(strings.TrimSpace(largeBitmapScript), "\n", ";"), ";") {
		expectSameReply(t, p.redis, p.subject, command, values)
	}
	if x := firstDifference(t, p); x != nil {
		t.Errorf("%.1000v", x)
	}
}

// A growing string reserves up to an eighth more, which is not resident until it is used.
func TestBitmapTakesLittleMoreThanItsBits(t *testing.T) {
	const bits, pageBytes = 100_000_000, 64 << 10
	c := dialEmptied(t, startSubject(t, "auto"), resp2)
	c.Do("SETBIT", "at-once", strconv.Itoa(bits-1), "1")
	var growth []words
	for at := 9999; at < bits; at += 10_000 {
		growth = append(growth, words{"SETBIT", "grown", strconv.Itoa(at), "1"})
	}
	pipeline(c, growth)
	if got := c.Do("BITCOUNT", "grown").Int(); got != int64(len(growth)) {
		t.Errorf("%d bits are set, want %d", got, len(growth))
	}
	for key, most := range map[string]int64{"at-once": bits/8 + pageBytes, "grown": bits/8*9/8 + pageBytes} {
		if got := c.Do("MEMORY", "USAGE", key).Int(); got > most {
			t.Errorf("%s takes %d bytes, want at most %d", key, got, most)
		}
	}
}
