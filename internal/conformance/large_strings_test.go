package conformance

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// largeStringScript runs on strings that are too large for a loop. $A and $B stand for two of them, $N for
// their length and $DIGEST for the digest of $A. Each line starts with $A in the key k.
const largeStringScript = `
GET k; MGET k absent k; STRLEN k; DIGEST k; OBJECT ENCODING k; GETRANGE k 1 -2; SUBSTR k -5 -1
SET k $B GET; SET k small GET; SET k $A XX EXAT 4102444800; SET k $B KEEPTTL
SET k v IFEQ $B; SET k v IFNE $A; SET k v IFDNE $DIGEST GET; SET k $B IFDEQ $DIGEST; SET k v IFEQ $B
SET k $B PXAT 1 GET; SETNX k $A; SETNX k $B; SETEX j 1000 $A; TTL j; PERSIST j; PSETEX k 1000000 $B; GETSET k small
GETEX k EXAT 4102444800; PEXPIRETIME k; GETEX k PERSIST; GETEX k EX 0; GETEX k PXAT 1
GETDEL k; MSET k $A j $B k $B; MSETNX i $A j $A; MSETEX 2 i $A j $A EXAT 4102444800
DELEX k IFEQ $B; DELEX k IFDNE $DIGEST; DELEX k IFDEQ $DIGEST; SET k $B; DELEX k IFEQ $B
APPEND k x; APPEND k y; APPEND k $B; APPEND j $B; SET i small; APPEND i $A
SETRANGE k 7 x; SETRANGE k 7 $B; DEL k; SETRANGE k $N x; SET j $A; SET j small; SETRANGE j $N $B
EXPIREAT k 4102444800; SETRANGE k 5000000 x; PERSIST k
INCR k; INCRBYFLOAT k 1; INCREX k; INCREX k BYFLOAT 1; INCRBY j $A; INCRBYFLOAT j $A
SET j abcdefgh; LCS k j; LCS j k LEN; LCS k j IDX WITHMATCHLEN; LCS k k
COPY k j; APPEND j x; COPY j k REPLACE; COPY k k DB 1; RENAME j i; RENAMENX i k; MOVE i 1; UNLINK k
RENAME k $B; GET $B; EXPIREAT $B 4102444800; RANDOMKEY; COPY $B k; TYPE $B
`

func TestLargeStrings(t *testing.T) {
	redis := startRedis(t)
	eachDriver(t, func(t *testing.T, _, addr string) {
		for _, size := range []int{300_000, 2_200_000} {
			a, b := randomText(1, size), randomText(2, size)
			values := map[string]string{"$A": a, "$B": b, "$N": strconv.Itoa(size), "$DIGEST": fmt.Sprintf("%016x", xxh3.HashString(a))}
			for line := range strings.Lines(strings.TrimSpace(largeStringScript)) {
				p := &pair{redis: dialEmptied(t, redis, resp2), subject: dialEmptied(t, addr, resp2)}
				for command := range strings.SplitSeq("SET k $A;"+line, ";") {
					expectSameReply(t, p.redis, p.subject, command, values)
				}
				if x := firstDifference(t, p); x != nil {
					t.Errorf("after %s: %.1000v", line, x)
				}
				p.close()
			}
		}
	})
}

func randomText(seed byte, size int) string {
	text := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(text) // never fails
	return string(text)
}

func expectSameReply(t *testing.T, redis, subject *testkit.Client, command string, values map[string]string) {
	t.Helper()
	args := strings.Fields(command)
	for i, arg := range args {
		args[i] = cmp.Or(values[arg], arg)
	}
	if want, got := redis.Do(args...), subject.Do(args...); want.Raw != got.Raw {
		t.Errorf("%s\n  Redis:  %.200q\n  Sorrel: %.200q", command, want.Raw, got.Raw)
	}
}
