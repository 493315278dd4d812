package server_test

import (
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func TestAGroupsCountIsRestoredAfterItHasWrapped(t *testing.T) {
	c := testkit.Dial(t, servertest.Start(t, "net", server.Options{}, "--appendonly", "no"))
	for _, command := range []string{
		"XADD s 1 a 1", "XSETID s 1 ENTRIESADDED 9223372036854775807", "XGROUP CREATE s g 1 ENTRIESREAD 9223372036854775807",
		"XADD s 2 a 1", "XREADGROUP GROUP g c NOACK STREAMS s >",
	} {
		c.Do(strings.Fields(command)...)
	}
	c.Do("RESTORE", "copy", "0", c.Do("DUMP", "s").Text)
	if got := c.Do("XINFO", "GROUPS", "copy").Raw; !strings.Contains(got, "entries-read\r\n:-9223372036854775808\r\n") {
		t.Errorf("the copy's group is %q", got)
	}
}
