package command

import (
	"errors"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/number"
)

func databaseCommands() []Command {
	return []Command{
		{Run: onServer(selectDB), Spec: spec.Spec{Name: "select", Arity: 2, Flags: spec.Loading | spec.Stale | spec.Fast, Group: spec.Connection, Since: "1.0.0",
			Syntax:  "index:int",
			Summary: "Switch the connection to another database.", Complexity: "O(1)"}},
		{Run: onServer(dbsize), WholeKeyspace: true, Spec: spec.Spec{Name: "dbsize", Arity: 1, Flags: spec.ReadOnly | spec.Fast, Group: spec.Server, Since: "1.0.0",
			ACL: spec.CatKeyspace, Tips: "request_policy:all_shards response_policy:agg_sum",
			Summary: "Count the keys in the database.", Complexity: "O(1)"}},
		{Run: onServer(swapdb), WholeKeyspace: true, Spec: spec.Spec{Name: "swapdb", Arity: 3, Flags: spec.Write | spec.Fast, Group: spec.Server, Since: "4.0.0",
			ACL:     spec.CatKeyspace | spec.CatDangerous,
			Syntax:  "index1:int index2:int",
			Summary: "Exchange the contents of two databases.", Complexity: "O(N) in the keys that clients are blocked on"}},
		{Run: onServer(flushdb), WholeKeyspace: true, Spec: spec.Spec{Name: "flushdb", Arity: -1, Flags: spec.Write, Group: spec.Server, Since: "1.0.0",
			ACL: spec.CatKeyspace | spec.CatDangerous, Tips: "request_policy:all_shards response_policy:all_succeeded",
			Syntax:  "[flush-type=(ASYNC@4.0 | SYNC@6.2)]",
			Summary: "Remove every key from the database.", Complexity: "O(1); memory is freed in the background"}},
		{Run: onServer(flushall), WholeKeyspace: true, Spec: spec.Spec{Name: "flushall", Arity: -1, Flags: spec.Write, Group: spec.Server, Since: "1.0.0",
			ACL: spec.CatKeyspace | spec.CatDangerous, Tips: "request_policy:all_shards response_policy:all_succeeded",
			Syntax:  "[flush-type=(ASYNC@4.0 | SYNC@6.2)]",
			Summary: "Remove every key from every database.", Complexity: "O(1); memory is freed in the background"}},
	}
}

func selectDB(c *Call) error {
	db, err := c.Database(1)
	if errors.Is(err, handler.ErrNoSuchDB) && c.Routed() {
		return c.ErrNotInCluster()
	} else if err != nil {
		return err
	}
	c.Client.DB = db
	c.Reply.OK()
	return nil
}

func dbsize(c *Call) error {
	count, err := c.Tx.Count()
	c.Reply.Count(count)
	return err
}

func swapdb(c *Call) error {
	if c.Routed() {
		return c.ErrNotInCluster()
	}
	a, ok := number.ParseInt(c.Args[1])
	if !ok || !handler.FitsInt32(a) {
		return handler.Error("ERR invalid first DB index")
	}
	b, ok := number.ParseInt(c.Args[2])
	if !ok || !handler.FitsInt32(b) {
		return handler.Error("ERR invalid second DB index")
	}
	if !c.HasDatabase(a) || !c.HasDatabase(b) {
		return handler.ErrNoSuchDB
	}
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	c.Tx.Swap(int(a), int(b))
	c.Reply.OK()
	return nil
}

func flushdb(c *Call) error  { return flush(c, func() { c.Tx.Flush(c.Tx.DB()) }) }
func flushall(c *Call) error { return flush(c, c.Tx.FlushAll) }

// flush treats SYNC and ASYNC alike: the keys are gone at once, and their memory a little later.
func flush(c *Call, empty func()) error {
	if len(c.Args) > 2 || len(c.Args) == 2 && !handler.Is(c.Args[1], "sync") && !handler.Is(c.Args[1], "async") {
		return handler.ErrSyntax
	}
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	if c.Routed() {
		if err := c.flushServed(empty); err != nil {
			return err
		}
	} else {
		empty()
	}
	c.Reply.OK()
	return nil
}
