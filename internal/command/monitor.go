package command

import (
	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
)

const (
	errNestedMonitor handler.Error = "ERR MONITOR isn't allowed for DENY BLOCKING client"
	// Redis keeps its monitors as replicas.
	errMonitorOnKeys handler.Error = "ERR Replica can't interact with the keyspace"
)

func monitorCommands() []Command {
	return []Command{
		{Run: onServer(startMonitoring), Spec: spec.Spec{Name: "monitor", Arity: 1, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Server, Since: "1.0.0",
			Summary: "Receive a line for each command that the server runs.", Complexity: "O(1)"}},
	}
}

func startMonitoring(c *Call) error {
	if c.Nested() {
		return errNestedMonitor
	}
	if c.Instance().monitors.Join(&c.Client.monitor, &c.Client.Pushes) { // Redis does not answer a second time
		c.Client.setSpecial(monitoring, true)
		c.Reply.OK()
	}
	return nil
}

func (c *Client) isMonitor() bool { return c.monitor.Taken() }

func (c *Call) mayMonitorRun() bool {
	publishes := c.command.Group == spec.PubSub && c.command.Flags&spec.Fast != 0
	return !publishes && c.command.Flags&(spec.ReadOnly|spec.Write|spec.MayReplicate) == 0
}
