package server_test

import (
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func TestHotKeysCountAStringThatIsSentOnLoan(t *testing.T) {
	eachDriver(t, func(t *testing.T, addr string) {
		c := testkit.Dial(t, addr)
		c.Do("SET", "long", strings.Repeat("x", engine.MinLoanBytes))
		c.Do("HOTKEYS", "START", "METRICS", "1", "NET")
		c.Do("GET", "long")
		if got := c.Do("HOTKEYS", "GET").Items[0].Field("total-net-bytes").Int(); got < engine.MinLoanBytes {
			t.Errorf("%d bytes were counted", got)
		}
	})
}

func TestAReplicaIsNoClientAndItsBacklogIsMemory(t *testing.T) {
	addr := servertest.Start(t, "net", server.Options{})
	c, replica := testkit.Dial(t, addr), testkit.Dial(t, addr)
	replica.Write("PSYNC ? -1\r\n")
	testkit.Eventually(t, "writes reach the backlog", func() bool {
		c.Do("SET", "k", "v")
		return infoField(c, "connected_slaves") == 1 && infoField(c, "mem_replication_backlog") > 0
	})
	if got := infoField(c, "connected_clients"); got != 1 {
		t.Errorf("connected_clients is %d", got)
	}
	if c.Do("MEMORY", "STATS").Field("replication.backlog").Int() == 0 {
		t.Error("MEMORY STATS has no backlog")
	}
}
