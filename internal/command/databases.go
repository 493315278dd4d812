package command

import (
	"errors"
	"math"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/number"
)

const (
	errNoSuchDB replyError = "ERR DB index is out of range"
	errNotInt32 replyError = "ERR value is out of range, value must between -2147483648 and 2147483647"
)

func databaseCommands() []Command {
	return []Command{
		{Run: selectDB, Spec: spec.Spec{Name: "select", Arity: 2, Flags: spec.Loading | spec.Stale | spec.Fast, Group: spec.Connection, Since: "1.0.0",
			Syntax:  "index:int",
			Summary: "Switch the connection to another database.", Complexity: "O(1)"}},
		{Run: dbsize, WholeKeyspace: true, Spec: spec.Spec{Name: "dbsize", Arity: 1, Flags: spec.ReadOnly | spec.Fast, Group: spec.Server, Since: "1.0.0",
			ACL: spec.CatKeyspace, Tips: "request_policy:all_shards response_policy:agg_sum",
			Summary: "Count the keys in the database.", Complexity: "O(1)"}},
		{Run: swapdb, WholeKeyspace: true, Spec: spec.Spec{Name: "swapdb", Arity: 3, Flags: spec.Write | spec.Fast, Group: spec.Server, Since: "4.0.0",
			ACL:     spec.CatKeyspace | spec.CatDangerous,
			Syntax:  "index1:int index2:int",
			Summary: "Exchange the contents of two databases.", Complexity: "O(N) in the keys that clients are blocked on"}},
		{Run: flushdb, WholeKeyspace: true, Spec: spec.Spec{Name: "flushdb", Arity: -1, Flags: spec.Write, Group: spec.Server, Since: "1.0.0",
			ACL: spec.CatKeyspace | spec.CatDangerous, Tips: "request_policy:all_shards response_policy:all_succeeded",
			Syntax:  "[flush-type=(ASYNC@4.0 | SYNC@6.2)]",
			Summary: "Remove every key from the database.", Complexity: "O(1); memory is freed in the background"}},
		{Run: flushall, WholeKeyspace: true, Spec: spec.Spec{Name: "flushall", Arity: -1, Flags: spec.Write, Group: spec.Server, Since: "1.0.0",
			ACL: spec.CatKeyspace | spec.CatDangerous, Tips: "request_policy:all_shards response_policy:all_succeeded",
			Syntax:  "[flush-type=(ASYNC@4.0 | SYNC@6.2)]",
			Summary: "Remove every key from every database.", Complexity: "O(1); memory is freed in the background"}},
	}
}

// database parses Args[i] as the number of a database.
func (c *Call) database(i int) (int, error) {
	n, err := c.Int(i)
	switch {
	case err != nil:
		return 0, err
	case !fitsInt32(n):
		return 0, errNotInt32
	case !c.hasDatabase(n):
		return 0, errNoSuchDB
	}
	return int(n), nil
}

func (c *Call) hasDatabase(n int64) bool {
	return n >= 0 && n < int64(c.Config().Databases) && (n == 0 || !c.isRouted())
}

func fitsInt32(n int64) bool { return n >= math.MinInt32 && n <= math.MaxInt32 }

func selectDB(c *Call) error {
	db, err := c.database(1)
	if errors.Is(err, errNoSuchDB) && c.isRouted() {
		return c.errNotInCluster()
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
	if c.isRouted() {
		return c.errNotInCluster()
	}
	a, ok := number.ParseInt(c.Args[1])
	if !ok || !fitsInt32(a) {
		return replyError("ERR invalid first DB index")
	}
	b, ok := number.ParseInt(c.Args[2])
	if !ok || !fitsInt32(b) {
		return replyError("ERR invalid second DB index")
	}
	if !c.hasDatabase(a) || !c.hasDatabase(b) {
		return errNoSuchDB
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
	if len(c.Args) > 2 || len(c.Args) == 2 && !is(c.Args[1], "sync") && !is(c.Args[1], "async") {
		return errSyntax
	}
	if err := c.Tx.RunAlone(); err != nil {
		return err
	}
	if c.isRouted() {
		if err := c.flushServed(empty); err != nil {
			return err
		}
	} else {
		empty()
	}
	c.Reply.OK()
	return nil
}
