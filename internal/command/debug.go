package command

import (
	"strconv"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/number"
)

const (
	errDebugDisabled handler.Error = `ERR DEBUG command not allowed. If the enable-debug-command option is set to "local", you can run it from a local connection, otherwise you need to set this option in the configuration file, and then restart the server.`
	errReloadOption  handler.Error = "ERR DEBUG RELOAD only supports the NOSAVE option."

	maxDebugSleep = time.Hour
)

func debugCommands() []Command {
	return []Command{
		{Run: onServer(debug), WholeKeyspace: true, Spec: spec.Spec{Name: "debug", Arity: -2, Flags: spec.Admin | spec.NoScript | spec.Loading | spec.Stale, Group: spec.Server, Since: "1.0.0",
			System:  true,
			Summary: "Reload the data, stall the server or pause expiry, for tests. Needs enable-debug-command.", Complexity: "O(N) in the data for a reload"}},
	}
}

func (c *Call) mayDebug() bool {
	access := c.Config().EnableDebugCommand
	return access == "yes" || access == "local" && c.Client.Local
}

func debug(c *Call) error {
	switch what := c.Args[1]; {
	case !c.mayDebug():
		return errDebugDisabled
	case handler.Is(what, "reload"):
		for _, option := range c.Args[2:] {
			if !handler.Is(option, "nosave") {
				return errReloadOption
			}
		}
		return debugReload(c, len(c.Args) == 2)
	case handler.Is(what, "loadaof"):
		return debugReload(c, false)
	case handler.Is(what, "sleep") && len(c.Args) == 3:
		return debugSleep(c)
	case handler.Is(what, "set-active-expire") && len(c.Args) == 3:
		active, _ := number.ParseInt(c.Args[2])
		c.Instance().store.PauseExpiry(active == 0)
		c.Reply.OK()
	case handler.Is(what, "help") && len(c.Args) == 2:
		lines := []string{
			"DEBUG <subcommand> [<arg> ...]. Subcommands are:",
			"RELOAD [NOSAVE]", "    Take a snapshot, unless NOSAVE is given, and load what a restart would.",
			"LOADAOF", "    The same as RELOAD NOSAVE.",
			"SLEEP <seconds>", "    Keep every command that uses keys waiting.",
			"SET-ACTIVE-EXPIRE <0|1>", "    Stop or resume removing expired keys in the background.",
		}
		c.Reply.Array(len(lines))
		for _, line := range lines {
			c.Reply.Status(line)
		}
	default:
		return handler.Errorf("ERR unknown subcommand or wrong number of arguments for '%s'. Try DEBUG HELP.", handler.Excerpt(what, 128))
	}
	return nil
}

func debugReload(c *Call, save bool) error {
	if c.Nested() {
		return errNotInTransaction
	}
	store := c.Instance().keeper
	return c.replyOKAfter(func() error {
		if err := store.Reload(save); err != nil {
			return handler.Errorf("ERR Cannot reload: %v", err)
		}
		return nil
	})
}

func debugSleep(c *Call) error {
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	if seconds, _ := strconv.ParseFloat(string(c.Args[2]), 64); seconds > 0 {
		time.Sleep(time.Duration(min(seconds, maxDebugSleep.Seconds()) * float64(time.Second)))
	}
	c.Reply.OK()
	return nil
}
