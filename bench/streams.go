package main

import (
	"fmt"
	"strings"
)

const streamEntry = " sensor {digits:4} reading {data:10}"

var (
	oneLog   = dataset{"XADD key:{key} *" + streamEntry, 1, 100_000}
	manyLogs = dataset{oneLog.fill, 10_000, 100}

	// queues have the IDs 1-0, 1-1 and so on, twice as many as their elements. The group is made anew each time,
	// since a fill must not fail.
	queues = dataset{strings.Repeat("XADD key:{key} 1-*"+streamEntry+"; ", 2) + "XGROUP DESTROY key:{key} g; XGROUP CREATE key:{key} g 0", 100, 1000}
)

var streamWorkloads = []workload{
	{"xadd", oneLog, "XADD key:{key} MAXLEN ~ 100000 *" + streamEntry, pipelined, noNulls},
	{"xadd-many-keys", manyLogs, "XADD key:{key} MAXLEN ~ 100 *" + streamEntry, pipelined, noNulls},
	{"xrange-10", queues, "XRANGE key:{key} 1-{n} + COUNT 10", pipelined, noNulls},
	{"xreadgroup-xack", queues, readAndAcknowledge(1), pipelined, noZeros},
	{"xreadgroup-xack-10", queues, readAndAcknowledge(10), pipelined, noZeros},
}

// readAndAcknowledge first moves the group, because requests are rendered before any reply, and so must know the IDs.
func readAndAcknowledge(count int) string {
	request := fmt.Sprintf("XGROUP SETID key:{key} g 1-{n}; XREADGROUP GROUP g worker COUNT %d STREAMS key:{key} >; XACK key:{key} g", count)
	for i := range count {
		request += fmt.Sprintf(" 1-{n+%d}", i+1)
	}
	return request
}
