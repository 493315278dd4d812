package command

import (
	"fmt"
	"os"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/version"
)

func infoCommands() []Command {
	return []Command{
		{Run: info, Spec: spec.Spec{Name: "info", Arity: -1, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "1.0.0",
			ACL: spec.CatDangerous, Tips: "nondeterministic_output request_policy:all_shards response_policy:special",
			Syntax:  "[section...]",
			Summary: "Report the server's state and statistics.", Complexity: "O(N) in the clients and the databases in use"}},
	}
}

func info(c *Call) error {
	driver, _ := c.Instance().host.Driver()
	c.Reply.Text(fmt.Sprintf("# Server\r\nredis_version:%s\r\nsorrel_version:%s\r\nmultiplexing_api:%s\r\nprocess_id:%d\r\n",
		version.Redis, version.Sorrel, driver, os.Getpid()))
	return nil
}
