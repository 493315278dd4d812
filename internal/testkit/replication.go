package testkit

import (
	"net"
	"strconv"
	"strings"
)

// Info returns one field of INFO, or "" if there is none.
func (c *Client) Info(field string) string {
	_, rest, _ := strings.Cut(c.Do("INFO", "default").Text, "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// Follow makes the client's server a replica of the one at an address.
func (c *Client) Follow(addr string) {
	c.t.Helper()
	host, port, _ := net.SplitHostPort(addr) // the reply says if it is wrong
	if reply := c.Do("REPLICAOF", host, port); reply.IsError() {
		c.t.Fatal(reply)
	}
}

// CatchUp waits until the client's server has applied all that another has written.
func (c *Client) CatchUp(primary *Client) {
	c.t.Helper()
	offset := func(c *Client) int64 {
		n, _ := strconv.ParseInt(c.Info("master_repl_offset"), 10, 64) // every server has the field
		return n
	}
	Eventually(c.t, "the replica has caught up", func() bool {
		if c.Info("master_link_stopped") == "1" {
			c.t.Fatal("replication has stopped: ", c.Info("master_link_error"))
		}
		want := offset(primary)
		return c.Info("master_link_status") == "up" && c.Info("master_replid") == primary.Info("master_replid") && offset(c) >= want
	})
}
