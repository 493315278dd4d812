package conformance

import (
	"strings"
	"testing"
)

// largeHashScript runs on a value, $A or $B, that is too large for a loop. Each line starts with $A in h's field a.
const largeHashScript = `
HGET h a; HMGET h a z a; HSTRLEN h a; HGETALL h; HVALS h; HSCAN h 0; HRANDFIELD h -2 WITHVALUES; HINCRBY h a 1
HSET h a $B; HSET h $A $B; HEXISTS h $A; HSETNX h $A x; HINCRBY h $B 1; HDEL h $A; HSET h a small
HGETEX h EXAT 4102444800 FIELDS 2 a a; HSETEX h KEEPTTL FIELDS 1 a $B; COPY h j; HPERSIST h FIELDS 1 a
HSET h b 1; HGETDEL h FIELDS 3 b a a; HSETEX h EXAT 4102444800 FIELDS 2 a $A b 1; HGETEX h EX 0 FIELDS 2 b a
`

func TestLargeHashValues(t *testing.T) {
	redis, addr := startRedis(t), startSubject(t, "auto")
	values := map[string]string{"$A": randomText(1, 300_000), "$B": randomText(2, 300_000)}
	for _, packedBytes := range []string{"64", "1000000"} {
		for line := range strings.Lines(strings.TrimSpace(largeHashScript)) {
			p := &pair{redis: dialEmptied(t, redis, resp2), subject: dialEmptied(t, addr, resp2)}
			for command := range strings.SplitSeq("CONFIG SET hash-max-listpack-value "+packedBytes+"; HSET h a $A;"+line, ";") {
				expectSameReply(t, p.redis, p.subject, command, values)
			}
			if x := firstDifference(t, p); x != nil {
				t.Errorf("after %s: %.1000v", line, x)
			}
			p.close()
		}
	}
}
