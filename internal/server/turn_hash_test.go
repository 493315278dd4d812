package server

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestHashCommandsAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	const commands = 3200
	d := newSocketless(t, newSocketlessServer(t))
	for template := range strings.SplitSeq("HSET # a 1 b two; HGET # a; HMGET # a b; HGETALL #; HINCRBY # n 1; HDEL # b;"+
		"HSETEX # EX 1000 FIELDS 1 c 3; HEXPIRE # 1000 FIELDS 1 a; HGETEX # PERSIST FIELDS 1 a; HTTL # FIELDS 1 c;"+
		"HSET large # v; HGET large #; HEXPIRE large 1000 FIELDS 1 #; HGETDEL large FIELDS 1 #", ";") {
		pipelines := render(template, commands, func() int { return rand.IntN(commands) })
		i := 0
		if allocs := testing.AllocsPerRun(len(pipelines)-1, func() { d.exchange(pipelines[i]); i++ }); allocs != 0 {
			t.Errorf("%d of %q make %v allocations", pipeline, template, allocs)
		}
	}
}
