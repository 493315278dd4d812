package command

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/number"
)

const errSlowlogCount handler.Error = "ERR count should be greater than or equal to -1"

func slowlogCommands() []Command {
	return []Command{
		{Spec: spec.Spec{Name: "slowlog", Arity: -2, Group: spec.Server, Since: "2.2.12",
			Summary: "Read the log of slow commands."}, Subcommands: []Command{
			{Run: onServer(slowlogGet), Spec: spec.Spec{Name: "slowlog|get", Arity: -2, Flags: spec.Admin | spec.Loading | spec.Stale, Group: spec.Server, Since: "2.2.12",
				Tips:    "request_policy:all_nodes nondeterministic_output",
				Syntax:  "[count:int]",
				Summary: "Get the latest slow commands: 10, or a count, or all for -1.", Complexity: "O(N) in the entries returned"}},
			{Run: onServer(slowlogLen), Spec: spec.Spec{Name: "slowlog|len", Arity: 2, Flags: spec.Admin | spec.Loading | spec.Stale, Group: spec.Server, Since: "2.2.12",
				Tips:    "request_policy:all_nodes response_policy:agg_sum nondeterministic_output",
				Summary: "Count the entries of the slow log.", Complexity: "O(1)"}},
			{Run: onServer(slowlogReset), Spec: spec.Spec{Name: "slowlog|reset", Arity: 2, Flags: spec.Admin | spec.Loading | spec.Stale, Group: spec.Server, Since: "2.2.12",
				Tips:    "request_policy:all_nodes response_policy:all_succeeded",
				Summary: "Empty the slow log.", Complexity: "O(1)"}},
			{Run: handler.ListSubcommands, Spec: spec.Spec{Name: "slowlog|help", Arity: 2, Flags: spec.Loading | spec.Stale, Group: spec.Server, Since: "6.2.0",
				Summary: "List the subcommands of SLOWLOG.", Complexity: "O(1)"}},
		}},
	}
}

// slowLog is the latest commands that took longer than slowlog-log-slower-than.
type slowLog struct {
	mu sync.Mutex
	// entries is oldest first. Its elements never change, so a reader may keep a slice of it without the lock.
	entries []*slowEntry
	nextID  int64
	stats   map[*row]slowStats
}

type slowEntry struct {
	id, unixSeconds  int64
	spent            time.Duration
	args             []string
	addr, clientName string
}

// slowStats sums up slow calls for INFO, whether or not they are still in the log.
type slowStats struct {
	count        int64
	sum, longest time.Duration
}

func (s slowStats) plus(other slowStats) slowStats {
	return slowStats{s.count + other.count, s.sum + other.sum, max(s.longest, other.longest)}
}

// noteSlow logs a call that the meter found slow.
func (in *Instance) noteSlow(c *Call, spent time.Duration) {
	cfg := in.config.Current()
	// The call may itself have raised the threshold.
	if c.command.Flags&spec.SkipSlowlog != 0 || cfg.SlowlogLogSlowerThan < 0 || spent.Microseconds() < cfg.SlowlogLogSlowerThan {
		return
	}
	entry := &slowEntry{
		unixSeconds: in.engine.Now().Unix(), spent: spent, args: loggedArgs(c, cfg),
		addr: c.Client.Addr, clientName: c.Client.seen().name,
	}
	defer in.logSlow(c, entry) // without the lock
	l := &in.slow
	l.mu.Lock()
	defer l.mu.Unlock()
	entry.id = l.nextID
	l.nextID++
	l.entries = append(l.entries, entry)
	l.trim(cfg.SlowlogMaxLen)
	if l.stats == nil {
		l.stats = map[*row]slowStats{}
	}
	l.stats[c.command] = l.stats[c.command].plus(slowStats{1, spent, spent})
}

func (l *slowLog) trim(maxLen int64) {
	if extra := int64(len(l.entries)) - maxLen; extra > 0 {
		l.entries = l.entries[extra:]
	}
	if len(l.entries) == 0 {
		l.entries = nil
	}
}

// upTo drops all but the latest maxLen entries, and returns those.
func (l *slowLog) upTo(maxLen int64) []*slowEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trim(maxLen)
	return l.entries
}

// loggedArgs copies as much of a request as the log may keep.
func loggedArgs(c *Call, cfg *config.Values) []string {
	logged := make([]string, min(len(c.Args), cfg.SlowlogEntryMaxArgc))
	for i := range logged {
		arg := c.Args[i]
		if isSecret(c, i) {
			arg = []byte(redacted)
		}
		if limit := cfg.SlowlogEntryMaxStringLen; len(arg) > limit {
			logged[i] = fmt.Sprintf("%s... (%d more bytes)", arg[:limit], len(arg)-limit)
		} else {
			logged[i] = string(arg)
		}
	}
	if last := len(logged) - 1; len(logged) < len(c.Args) {
		logged[last] = fmt.Sprintf("... (%d more arguments)", len(c.Args)-last)
	}
	return logged
}

const redacted = "(redacted)"

// isSecret reports whether Args[i] may be a credential, even in a request that was refused.
func isSecret(c *Call, i int) bool {
	switch c.Name() {
	case "auth":
		return i > 0
	case "acl|setuser", "acl|getuser", "acl|deluser", "acl|dryrun":
		return i > 1
	case "hello":
		return i > 1 && (handler.Is(c.Args[i-1], "auth") || handler.Is(c.Args[i-2], "auth"))
	case "migrate":
		return isMigrateSecret(c.Args, i)
	case "config|set":
		return i > 2 && config.IsSensitive(string(c.Args[i-1]))
	}
	return false
}

func slowlogGet(c *Call) error {
	const defaultCount = 10
	count := int64(defaultCount)
	if len(c.Args) > 3 {
		return c.ErrSubcommandUse()
	}
	if len(c.Args) == 3 {
		var ok bool
		if count, ok = number.ParseInt(c.Args[2]); !ok || count < -1 {
			return errSlowlogCount
		}
	}
	// The settings allow entries of any number and size.
	if err := c.LeaveLoop(); err != nil {
		return err
	}
	entries := c.Instance().slow.upTo(c.Config().SlowlogMaxLen)
	if count >= 0 && count < int64(len(entries)) {
		entries = entries[len(entries)-int(count):]
	}
	c.Reply.Array(len(entries))
	for _, entry := range slices.Backward(entries) {
		c.Reply.Array(6)
		c.Reply.Int(entry.id)
		c.Reply.Int(entry.unixSeconds)
		c.Reply.Int(entry.spent.Microseconds())
		c.Reply.Array(len(entry.args))
		for _, arg := range entry.args {
			c.Reply.BulkString(arg)
		}
		c.Reply.BulkString(entry.addr)
		c.Reply.BulkString(entry.clientName)
	}
	return nil
}

func slowlogLen(c *Call) error {
	c.Reply.Count(len(c.Instance().slow.upTo(c.Config().SlowlogMaxLen)))
	return nil
}

func slowlogReset(c *Call) error {
	c.Instance().slow.upTo(0)
	c.Reply.OK()
	return nil
}
