package persisttest

import (
	"fmt"
	"strings"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// A tally is a number that is kept in a key. In its commands, @ stands for the owner's name, and # for a number that
// is never used twice.
type tally struct {
	add string
	// read is commands whose replies, or their first items, add up to the number.
	read string
}

func everyType() []tally {
	return []tally{
		{"INCR @:counter", "GET @:counter"},
		{"INCRBYFLOAT @:float 1", "GET @:float"},
		{"APPEND @:text x", "STRLEN @:text"},
		{"BITFIELD @:bits INCRBY u32 3 1", "BITFIELD_RO @:bits GET u32 3"},
		{"RPUSH @:jobs #", "LLEN @:jobs; LLEN @:done"},
		{"HINCRBY @:hash n 1", "HGET @:hash n"},
		{"HSETEX @:leases EX 1000000 FIELDS 1 # x", "HLEN @:leases"},
		{"SADD @:set m#", "SCARD @:set"},
		{"ZINCRBY @:scores 1 m", "ZSCORE @:scores m"},
		{"GEOADD @:places 1 2 #", "ZCARD @:places"},
		{"XADD @:stream * n #", "XLEN @:stream"},
	}
}

const (
	// churn is in every step. Its keys keep expiring, and its bytes fill the journal.
	churn = "RPUSH @:brief #; PEXPIRE @:brief 2 NX; HSETEX @:fields PX 1 FIELDS 1 # x; PFADD @:sketch #; SETRANGE @:padding 0 " +
		"########################################"
	// detour is in every atomic step. It loses the counter unless it is replayed whole, and with nothing expiring.
	detour = "PEXPIRE @:counter 1; RENAME @:counter @:away; PERSIST @:away; RENAME @:away @:counter"

	// runAll is the body of a script. It declares no keys, and tells subscribers what it has done.
	runAll = `for _, command in ipairs(cjson.decode(ARGV[1])) do redis.call(unpack(command)) end
		return redis.call('publish', ARGV[2], redis.call('get', ARGV[2]))`
	library = "#!lua name=load\nredis.register_function('run_all', function(_, ARGV) " + runAll + " end)"
)

// The ways in which a writer sends a step.
const (
	pipelined = iota
	inMulti
	inScript
	inFunction
	blocking
)

// A writer is one connection that adds to its tallies, step after step.
type writer struct {
	owner   string
	way     int
	tallies []tally
}

func writers() []writer {
	return []writer{
		{"plain", pipelined, everyType()},
		{"multi", inMulti, everyType()},
		{"script", inScript, everyType()},
		{"function", inFunction, everyType()},
		{"plain", blocking, []tally{{"BLMOVE @:jobs @:done LEFT RIGHT 0", "LLEN @:done"}}},
		{"script", blocking, []tally{{"BLMOVE @:jobs @:done LEFT RIGHT 0", "LLEN @:done"}}},
		{"multi", blocking, []tally{{"XREADGROUP GROUP g c COUNT 1 BLOCK 0 STREAMS @:stream >", "XPENDING @:stream g"}}},
	}
}

func (w writer) isAtomic() bool { return w.way != pipelined && w.way != blocking }

func (w writer) commands(text string, serial int64) (commands [][]string) {
	for command := range strings.SplitSeq(strings.NewReplacer("@", w.owner, "#", fmt.Sprint(serial)).Replace(text), ";") {
		commands = append(commands, strings.Fields(command))
	}
	return commands
}

// Bound is the range in which a tally must be.
type Bound struct{ Low, High int64 }

// Bounds holds those of each writer's tallies.
type Bounds [][]Bound

// Prepare readies an empty server for a load, and returns its bounds.
func Prepare(c *testkit.Client) (Bounds, error) {
	for _, command := range [][]string{{"FUNCTION", "LOAD", "REPLACE", library}, {"XGROUP", "CREATE", "multi:stream", "g", "0", "MKSTREAM"}} {
		if reply := c.Do(command...); reply.IsError() {
			return nil, fmt.Errorf("%s: %v", command[0], reply)
		}
	}
	var zero Bounds
	for _, w := range writers() {
		zero = append(zero, make([]Bound, len(w.tallies)))
	}
	return zero, nil
}

// Check reads the tallies from a server that no one is writing to. It returns them as exact bounds, or what is wrong.
func (b Bounds) Check(c *testkit.Client) (found Bounds, err error) {
	for i, w := range writers() {
		counts, err := w.count(c)
		if err != nil {
			return nil, err
		}
		found = append(found, nil)
		for j, count := range counts {
			switch name, bound := w.commands(w.tallies[j].read, 0), b[i][j]; {
			case count < bound.Low:
				return nil, fmt.Errorf("a write is lost: %v gives %d, though clients have seen %d", name, count, bound.Low)
			case count > bound.High:
				return nil, fmt.Errorf("a write has come from nowhere: %v gives %d, though at most %d were taken", name, count, bound.High)
			case w.isAtomic() && count != counts[0]:
				return nil, fmt.Errorf("half a transaction shows: the tallies of %s are %v", w.owner, counts)
			}
			found[i] = append(found[i], Bound{count, count})
		}
	}
	return found, nil
}

// count reads a writer's tallies at one instant.
func (w writer) count(c *testkit.Client) (counts []int64, err error) {
	var tallyOf []int
	c.Send("MULTI")
	for i, t := range w.tallies {
		for _, command := range w.commands(t.read, 0) {
			c.Send(command...)
			tallyOf = append(tallyOf, i)
		}
	}
	c.Send("EXEC")
	replies, err := exchange(c, len(tallyOf)+2)
	if err != nil {
		return nil, err
	}
	results := replies[len(replies)-1]
	if len(results.Items) != len(tallyOf) || failure(results) != "" {
		return nil, fmt.Errorf("reading the tallies of %s: %v", w.owner, results)
	}
	counts = make([]int64, len(w.tallies))
	for i, result := range results.Items {
		if len(result.Items) > 0 {
			result = result.Items[0]
		}
		counts[tallyOf[i]] += result.Int()
	}
	return counts, nil
}

// exchange sends what is queued, and returns as many of the replies as arrive.
func exchange(c *testkit.Client, count int) (replies []testkit.Reply, err error) {
	for err = c.TryFlush(); err == nil && len(replies) < count; {
		var reply testkit.Reply
		if reply, err = c.TryReceive(); err == nil {
			replies = append(replies, reply)
		}
	}
	return replies, err
}

// failure returns the text of an error in a reply, or in its items.
func failure(reply testkit.Reply) string {
	for _, item := range append(reply.Items, reply) {
		if item.IsError() {
			return item.Text
		}
	}
	return ""
}
