package server

import (
	"bytes"
	"testing"
)

func TestStreamCommandsAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	d := newSocketless(t, newSocketlessServer(t))
	d.exchange([]byte("XADD queue 1-1 a 1\r\nXGROUP CREATE queue g 0\r\n"))
	for _, templates := range [][]string{
		{"XADD log MAXLEN ~ 200 * a 1 b text", "XADD log IDMP p i * a 1", "XLEN log"},
		{"XRANGE queue - + COUNT 5", "XREVRANGE queue + 1", "XREAD STREAMS queue none 0 0"},
		{"XGROUP SETID queue g 0", "XREADGROUP GROUP g c COUNT 5 BLOCK 0 STREAMS queue >", "XACK queue g 1-1"},
	} {
		var input []byte
		for _, template := range templates {
			same := render(template, pipeline, nil)[0]
			input = append(input, same[:len(same)/pipeline]...)
		}
		if allocs := d.allocations(input); allocs != 0 {
			t.Errorf("%q make %v allocations", templates, allocs)
		}
	}
}

// A blocked claim would pass over them under a lock, each time that its stream changed.
func TestAClaimPassesOverTrimmedEntriesOnlyOnce(t *testing.T) {
	const claim = "XREADGROUP GROUP g c CLAIM 0 STREAMS s >\r\n"
	d := newSocketless(t, newSocketlessServer(t))
	for range 50 {
		d.exchange(bytes.Repeat([]byte("XADD s * a 1\r\n"), 100))
	}
	for _, request := range []string{"XGROUP CREATE s g 0\r\n", "XREADGROUP GROUP g c STREAMS s >\r\n", "XTRIM s MAXLEN 0\r\n"} {
		d.exchange([]byte(request))
	}
	for i, want := range []int{1, 0} {
		before := d.leftLoop
		if d.exchange([]byte(claim)); d.leftLoop-before != want {
			t.Errorf("claim %d left the loop %d times, want %d", i, d.leftLoop-before, want)
		}
	}
}
