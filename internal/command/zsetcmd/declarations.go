package zsetcmd

import (
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
)

// Commands declares the family.
func Commands() []handler.Command {
	return slices.Concat(zsetMemberCommands(), zsetRangeCommands(), zsetPopCommands(), zsetElementCommands(), zsetCombineCommands(), geoCommands())
}

func zsetMemberCommands() []handler.Command {
	return []handler.Command{
		{Run: zadd, Element: -1, Spec: spec.Spec{Name: "zadd", Arity: -4, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.SortedSet, Since: "1.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Update)},
			Syntax:  "key [condition=(NX | XX)@3.0.2] [comparison=(GT | LT)@6.2] [change=CH@3.0.2] [increment=INCR@3.0.2] data=(score:double member)...",
			Summary: "Add members to a sorted set, or change their scores.", Complexity: "O(log N) for each member"}},
		{Run: zincrby, Element: -1, Spec: spec.Spec{Name: "zincrby", Arity: 4, Flags: spec.Write | spec.DenyOOM | spec.Fast, Group: spec.SortedSet, Since: "1.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Update)},
			Syntax:  "key increment:int member",
			Summary: "Add to a member's score, which starts at 0.", Complexity: "O(log N)"}},
		{Run: zrem, Element: 2, Spec: spec.Spec{Name: "zrem", Arity: -3, Flags: spec.Write | spec.Fast, Group: spec.SortedSet, Since: "1.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Delete)},
			Syntax:  "key member...",
			Summary: "Remove members from a sorted set.", Complexity: "O(log N) for each member"}},
		{Run: zcard, Spec: spec.Spec{Name: "zcard", Arity: 2, Flags: spec.ReadOnly | spec.Fast, Group: spec.SortedSet, Since: "1.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO)},
			Syntax:  "key",
			Summary: "Count a sorted set's members.", Complexity: "O(1)"}},
		{Run: zscore, Element: 2, Spec: spec.Spec{Name: "zscore", Arity: 3, Flags: spec.ReadOnly | spec.Fast, Group: spec.SortedSet, Since: "1.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key member",
			Summary: "Get a member's score.", Complexity: "O(1)"}},
		{Run: zmscore, Element: 2, Spec: spec.Spec{Name: "zmscore", Arity: -3, Flags: spec.ReadOnly | spec.Fast, Group: spec.SortedSet, Since: "6.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key member...",
			Summary: "Get the scores of several members.", Complexity: "O(1) for each member"}},
		{Run: zrank, Element: 2, Spec: spec.Spec{Name: "zrank", Arity: -3, Flags: spec.ReadOnly | spec.Fast, Group: spec.SortedSet, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key member [WITHSCORE]",
			Summary: "Get a member's rank, counted from the lowest score.", Complexity: "O(log N)"}},
		{Run: zrevrank, Element: 2, Spec: spec.Spec{Name: "zrevrank", Arity: -3, Flags: spec.ReadOnly | spec.Fast, Group: spec.SortedSet, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key member [WITHSCORE]",
			Summary: "Get a member's rank, counted from the highest score.", Complexity: "O(log N)"}},
	}
}

func zsetRangeCommands() []handler.Command {
	return []handler.Command{
		{Run: zrange(byOption, false), Spec: spec.Spec{Name: "zrange", Arity: -4, Flags: spec.ReadOnly, Group: spec.SortedSet, Since: "1.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key start stop [sortby=(BYSCORE | BYLEX)@6.2] [REV@6.2] [LIMIT limit=(offset:int count:int)@6.2] [WITHSCORES]",
			Summary: "Get the members in a range of ranks, scores or names.", Complexity: "O(log N + M) for M members returned"}},
		{Run: zrange(byRank, true), Spec: spec.Spec{Name: "zrevrange", Arity: -4, Flags: spec.ReadOnly, Group: spec.SortedSet, Since: "1.2.0",
			DeprecatedSince: "6.2.0", ReplacedBy: "ZRANGE REV",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key start:int stop:int [WITHSCORES]",
			Summary: "Get the members in a range of ranks, highest first.", Complexity: "O(log N + M) for M members returned"}},
		{Run: zrange(byScore, false), Spec: spec.Spec{Name: "zrangebyscore", Arity: -4, Flags: spec.ReadOnly, Group: spec.SortedSet, Since: "1.0.5",
			DeprecatedSince: "6.2.0", ReplacedBy: "ZRANGE BYSCORE",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key min:double max:double [WITHSCORES@2.0] [LIMIT limit=(offset:int count:int)]",
			Summary: "Get the members in a range of scores.", Complexity: "O(log N + M) for M members returned"}},
		{Run: zrange(byScore, true), Spec: spec.Spec{Name: "zrevrangebyscore", Arity: -4, Flags: spec.ReadOnly, Group: spec.SortedSet, Since: "2.2.0",
			DeprecatedSince: "6.2.0", ReplacedBy: "ZRANGE REV BYSCORE",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key max:double min:double [WITHSCORES] [LIMIT limit=(offset:int count:int)]",
			Summary: "Get the members in a range of scores, highest first.", Complexity: "O(log N + M) for M members returned"}},
		{Run: zrange(byLex, false), Spec: spec.Spec{Name: "zrangebylex", Arity: -4, Flags: spec.ReadOnly, Group: spec.SortedSet, Since: "2.8.9",
			DeprecatedSince: "6.2.0", ReplacedBy: "ZRANGE BYLEX",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key min max [LIMIT limit=(offset:int count:int)]",
			Summary: "Get the members in a range of names.", Complexity: "O(log N + M) for M members returned"}},
		{Run: zrange(byLex, true), Spec: spec.Spec{Name: "zrevrangebylex", Arity: -4, Flags: spec.ReadOnly, Group: spec.SortedSet, Since: "2.8.9",
			DeprecatedSince: "6.2.0", ReplacedBy: "ZRANGE REV BYLEX",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key max min [LIMIT limit=(offset:int count:int)]",
			Summary: "Get the members in a range of names, last first.", Complexity: "O(log N + M) for M members returned"}},
		{Run: zrangestore, Spec: spec.Spec{Name: "zrangestore", Arity: -5, Flags: spec.Write | spec.DenyOOM, Group: spec.SortedSet, Since: "6.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Update), spec.Key(2, spec.RO|spec.Access)},
			Syntax:  "dst:key src:key min max [sortby=(BYSCORE | BYLEX)] [REV] [LIMIT limit=(offset:int count:int)]",
			Summary: "Copy a range of a sorted set to a key.", Complexity: "O(log N + M) for M members stored"}},
		{Run: zcount(byScore), Spec: spec.Spec{Name: "zcount", Arity: 4, Flags: spec.ReadOnly | spec.Fast, Group: spec.SortedSet, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key min:double max:double",
			Summary: "Count the members in a range of scores.", Complexity: "O(log N)"}},
		{Run: zcount(byLex), Spec: spec.Spec{Name: "zlexcount", Arity: 4, Flags: spec.ReadOnly | spec.Fast, Group: spec.SortedSet, Since: "2.8.9",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key min max",
			Summary: "Count the members in a range of names.", Complexity: "O(log N)"}},
		{Run: zremrange(byRank), Spec: spec.Spec{Name: "zremrangebyrank", Arity: 4, Flags: spec.Write, Group: spec.SortedSet, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Delete)},
			Syntax:  "key start:int stop:int",
			Summary: "Remove the members in a range of ranks.", Complexity: "O(log N + M) for M members removed"}},
		{Run: zremrange(byScore), Spec: spec.Spec{Name: "zremrangebyscore", Arity: 4, Flags: spec.Write, Group: spec.SortedSet, Since: "1.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Delete)},
			Syntax:  "key min:double max:double",
			Summary: "Remove the members in a range of scores.", Complexity: "O(log N + M) for M members removed"}},
		{Run: zremrange(byLex), Spec: spec.Spec{Name: "zremrangebylex", Arity: 4, Flags: spec.Write, Group: spec.SortedSet, Since: "2.8.9",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Delete)},
			Syntax:  "key min max",
			Summary: "Remove the members in a range of names.", Complexity: "O(log N + M) for M members removed"}},
	}
}

func zsetPopCommands() []handler.Command {
	return []handler.Command{
		{Run: zpop(false), Spec: spec.Spec{Name: "zpopmin", Arity: -2, Flags: spec.Write | spec.Fast, Group: spec.SortedSet, Since: "5.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Delete)},
			Syntax:  "key [count:int]",
			Summary: "Remove and return the members with the lowest scores.", Complexity: "O(log N + M) for M members popped"}},
		{Run: zpop(true), Spec: spec.Spec{Name: "zpopmax", Arity: -2, Flags: spec.Write | spec.Fast, Group: spec.SortedSet, Since: "5.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RW|spec.Access|spec.Delete)},
			Syntax:  "key [count:int]",
			Summary: "Remove and return the members with the highest scores.", Complexity: "O(log N + M) for M members popped"}},
		{Run: zmpop, Spec: spec.Spec{Name: "zmpop", Arity: -4, Flags: spec.Write, Group: spec.SortedSet, Since: "7.0.0",
			Keys:    []spec.KeySpec{spec.CountedKeys(1, spec.RW|spec.Access|spec.Delete)},
			Syntax:  "numkeys:int key... where=(MIN | MAX) [COUNT count:int]",
			Summary: "Pop members from the first of several sorted sets that has any.", Complexity: "O(K + log N + M) for K keys and M members popped"}},
		{Run: bzpop(false), Spec: spec.Spec{Name: "bzpopmin", Arity: -3, Flags: spec.Write | spec.Blocking | spec.Fast, Group: spec.SortedSet, Since: "5.0.0",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -2, 1, spec.RW|spec.Access|spec.Delete)},
			Syntax:  "key... timeout:double",
			Summary: "Pop the lowest member of the first sorted set that has one, waiting if none does.", Complexity: "O(K + log N) for K keys"}},
		{Run: bzpop(true), Spec: spec.Spec{Name: "bzpopmax", Arity: -3, Flags: spec.Write | spec.Blocking | spec.Fast, Group: spec.SortedSet, Since: "5.0.0",
			Keys:    []spec.KeySpec{spec.KeysFrom(1, -2, 1, spec.RW|spec.Access|spec.Delete)},
			Syntax:  "key... timeout:double",
			Summary: "Pop the highest member of the first sorted set that has one, waiting if none does.", Complexity: "O(K + log N) for K keys"}},
		{Run: bzmpop, Spec: spec.Spec{Name: "bzmpop", Arity: -5, Flags: spec.Write | spec.Blocking, Group: spec.SortedSet, Since: "7.0.0",
			Keys:    []spec.KeySpec{spec.CountedKeys(2, spec.RW|spec.Access|spec.Delete)},
			Syntax:  "timeout:double numkeys:int key... where=(MIN | MAX) [COUNT count:int]",
			Summary: "Pop members from the first sorted set that has any, waiting if none does.", Complexity: "O(K + log N + M) for K keys and M members popped"}},
	}
}

func zsetElementCommands() []handler.Command {
	return []handler.Command{
		{Run: zscan, Spec: spec.Spec{Name: "zscan", Arity: -3, Flags: spec.ReadOnly, Group: spec.SortedSet, Since: "2.8.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key cursor:int [MATCH pattern:pattern] [COUNT count:int]",
			Summary: "Walk a sorted set's members and scores, some at a time.", Complexity: "O(N) in the count for each call"}},
		{Run: zrandmember, Spec: spec.Spec{Name: "zrandmember", Arity: -2, Flags: spec.ReadOnly, Group: spec.SortedSet, Since: "6.2.0",
			Tips:    "nondeterministic_output",
			Keys:    []spec.KeySpec{spec.Key(1, spec.RO|spec.Access)},
			Syntax:  "key [options=(count:int [WITHSCORES])]",
			Summary: "Get members of a sorted set, chosen at random.", Complexity: "O(N) in the members returned"}},
	}
}

func zsetCombineCommands() []handler.Command {
	return []handler.Command{
		{Run: zcombine(zsetUnion, zsetReplied), Spec: spec.Spec{Name: "zunion", Arity: -3, Flags: spec.ReadOnly, Group: spec.SortedSet, Since: "6.2.0",
			Keys:    []spec.KeySpec{spec.CountedKeys(1, spec.RO|spec.Access)},
			Syntax:  "numkeys:int key... [WEIGHTS weight:int...] [AGGREGATE aggregate=(SUM | MIN | MAX | COUNT@8.8)] [WITHSCORES]",
			Summary: "Get the members of any of several sorted sets.", Complexity: "O(N + M log M) for N members in the inputs and M in the result"}},
		{Run: zcombine(zsetUnion, zsetStored), Spec: spec.Spec{Name: "zunionstore", Arity: -4, Flags: spec.Write | spec.DenyOOM, Group: spec.SortedSet, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Update), spec.CountedKeys(2, spec.RO|spec.Access)},
			Syntax:  "destination:key numkeys:int key... [WEIGHTS weight:int...] [AGGREGATE aggregate=(SUM | MIN | MAX | COUNT@8.8)]",
			Summary: "Store the members of any of several sorted sets.", Complexity: "O(N + M log M) for N members in the inputs and M in the result"}},
		{Run: zcombine(zsetInter, zsetReplied), Spec: spec.Spec{Name: "zinter", Arity: -3, Flags: spec.ReadOnly, Group: spec.SortedSet, Since: "6.2.0",
			Keys:    []spec.KeySpec{spec.CountedKeys(1, spec.RO|spec.Access)},
			Syntax:  "numkeys:int key... [WEIGHTS weight:int...] [AGGREGATE aggregate=(SUM | MIN | MAX | COUNT@8.8)] [WITHSCORES]",
			Summary: "Get the members that several sorted sets share.", Complexity: "O(NK + M log M) for K inputs, N members in the smallest and M in the result"}},
		{Run: zcombine(zsetInter, zsetStored), Spec: spec.Spec{Name: "zinterstore", Arity: -4, Flags: spec.Write | spec.DenyOOM, Group: spec.SortedSet, Since: "2.0.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Update), spec.CountedKeys(2, spec.RO|spec.Access)},
			Syntax:  "destination:key numkeys:int key... [WEIGHTS weight:int...] [AGGREGATE aggregate=(SUM | MIN | MAX | COUNT@8.8)]",
			Summary: "Store the members that several sorted sets share.", Complexity: "O(NK + M log M) for K inputs, N members in the smallest and M in the result"}},
		{Run: zcombine(zsetInter, zsetCounted), Spec: spec.Spec{Name: "zintercard", Arity: -3, Flags: spec.ReadOnly, Group: spec.SortedSet, Since: "7.0.0",
			Keys:    []spec.KeySpec{spec.CountedKeys(1, spec.RO|spec.Access)},
			Syntax:  "numkeys:int key... [LIMIT limit:int]",
			Summary: "Count the members that several sorted sets share.", Complexity: "O(NK) for K inputs and N members in the smallest"}},
		{Run: zcombine(zsetDiff, zsetReplied), Spec: spec.Spec{Name: "zdiff", Arity: -3, Flags: spec.ReadOnly, Group: spec.SortedSet, Since: "6.2.0",
			Keys:    []spec.KeySpec{spec.CountedKeys(1, spec.RO|spec.Access)},
			Syntax:  "numkeys:int key... [WITHSCORES]",
			Summary: "Get the members of a sorted set that are in none of the others.", Complexity: "O(N + M log M) for N members in the inputs and M in the result"}},
		{Run: zcombine(zsetDiff, zsetStored), Spec: spec.Spec{Name: "zdiffstore", Arity: -4, Flags: spec.Write | spec.DenyOOM, Group: spec.SortedSet, Since: "6.2.0",
			Keys:    []spec.KeySpec{spec.Key(1, spec.OW|spec.Update), spec.CountedKeys(2, spec.RO|spec.Access)},
			Syntax:  "destination:key numkeys:int key...",
			Summary: "Store the members of a sorted set that are in none of the others.", Complexity: "O(N + M log M) for N members in the inputs and M in the result"}},
	}
}
