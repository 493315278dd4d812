package server

import (
	"strconv"
	"testing"
)

func TestSetCommandsAllocateNothing(t *testing.T) {
	skipUnderRace(t)
	d := newSocketless(t, newSocketlessServer(t))
	for i := range 200 {
		d.exchange([]byte("SADD table m" + strconv.Itoa(i) + "\r\n"))
	}
	d.exchange([]byte("SADD integers 1 2 300\r\nSADD packed 1 a m1\r\n"))
	for _, key := range []string{"integers", "packed", "table"} {
		var input []byte
		for _, template := range []string{
			"SADD " + key + " 7 8", "SISMEMBER " + key + " 7", "SMISMEMBER " + key + " 7 x", "SREM " + key + " 7 8",
			"SRANDMEMBER " + key, "SRANDMEMBER " + key + " 2", "SINTER packed " + key, "SINTERCARD 2 integers " + key,
			"SADD popped 1 2 3", "SPOP popped", "SMEMBERS popped",
		} {
			input = append(input, render(template, pipeline, nil)[0]...)
		}
		if allocs := d.allocations(input); allocs != 0 {
			t.Errorf("commands on %s make %v allocations", key, allocs)
		}
	}
}
