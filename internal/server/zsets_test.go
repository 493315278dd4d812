package server

import (
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/resp"
)

func TestSortedSetCommandsAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	d := newSocketless(t, newSocketlessServer(t))
	for _, size := range []int{10, 200} {
		for i := range size {
			d.exchange([]byte("ZADD z " + strconv.Itoa(i) + " " + strconv.Itoa(i) + "\r\n"))
		}
		for _, commands := range []string{
			"ZADD z 1.5 a 2 b; ZINCRBY z 3 a; ZREM z a b", "ZSCORE z 1; ZRANK z 1; ZCARD z; ZRANDMEMBER z", "ZADD fresh 1 a; ZPOPMIN fresh",
			"ZRANGE z 0 9 REV WITHSCORES; ZRANGEBYSCORE z (1 5; ZCOUNT z 1 5; ZLEXCOUNT z - [5",
			"ZADD z -1 a; BZPOPMIN z 0; ZADD z -1 a; ZREMRANGEBYRANK z 0 0",
		} {
			var input resp.Writer
			for command := range strings.SplitSeq(commands, "; ") {
				input.Array(len(strings.Fields(command)))
				for word := range strings.FieldsSeq(command) {
					input.BulkString(word)
				}
			}
			if allocs := d.allocations(input.Buf); allocs != 0 {
				t.Errorf("%s makes %v allocations on %d members", commands, allocs, size)
			}
		}
	}
}
