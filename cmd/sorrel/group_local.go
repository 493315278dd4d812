package main

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const sentinelOffset = 20000

// runLocalGroup is "sorrel group local".
func runLocalGroup(args []string, out io.Writer) error {
	l := localGroups{groups: 1, out: out, moreFlags: func(port int) []string {
		return []string{"--group-sentinel-port", strconv.Itoa(port + sentinelOffset)}
	}}
	flags := l.flagSet("sorrel group local")
	if last := 65536 - sentinelOffset - localNodes; flags.Parse(args) != nil || flags.NArg() > 0 || l.firstPort < 1 || l.firstPort > last {
		return fmt.Errorf("usage: sorrel group local [--port 1 to %d] [--dir DIR]", last)
	}
	return l.run(l.introduceGroup)
}

// introduceGroup waits for a leader, and says what to try.
func (l *localGroups) introduceGroup(ctx context.Context) error {
	leader, table, err := l.awaitLeader(ctx, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(l.out, `
%s
Write to the leader:  redis-cli -u redis://%s
Or give a client the Sentinel addresses %s and the master name mymaster.
Kill the leader, then look:  sorrel group status %s
Ctrl-C stops the group.
`, table, leader, strings.Join(l.addresses(0, sentinelOffset), ", "), strings.Join(l.groupFlags(0), " "))
	return err
}
