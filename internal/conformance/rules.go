package conformance

import (
	"strings"
	"time"
)

// A rule says how a command departs from the default, which is to generate it
// freely from its declaration and to demand identical replies.
type rule struct {
	comparison

	// admit rejects generated forms whose outcome would depend on timing, or
	// that would take too long.
	admit func(words) bool
	// surround adds commands that keep the two servers in step.
	surround func(step, protocol) []step
	// forms, if given, are the only ones generated, where others would stop the
	// server, cut off the harness or rightly differ.
	forms []string
	// rarity makes a slow or destructive command that many times less frequent.
	rarity int
	// fills marks a command that is made often, or most keys would be absent.
	fills bool
	// closes marks a command that is kept for the end of a connection.
	closes bool
}

func ruleFor(w words) rule {
	if r, ok := rules[w.subcommand()]; ok {
		return r
	}
	return rules[w.name()]
}

// rules is the one table for transcripts, outside cases and the generator.
var rules map[string]rule

// The table is filled here because it refers to itself, through stepOf.
func init() {
	rules = map[string]rule{}
	for _, table := range []map[string]rule{dataRules(), streamRules(), serverRules(), clusterRules(), scriptRules()} {
		for names, r := range table {
			for name := range strings.FieldsSeq(names) {
				rules[name] = r
			}
		}
	}
}

func dataRules() map[string]rule {
	anyOrder := comparison{match: unordered(1)}
	return map[string]rule{
		// Time. EX and PX options, and the commands that take a bare duration,
		// are kept clear of the present by the generator: see lifetimes.
		"ttl httl":                 {comparison: timeLeft(time.Second)},
		"pttl hpttl":               {comparison: timeLeft(time.Millisecond)},
		"expiretime hexpiretime":   {comparison: deadline(time.Second)},
		"pexpiretime hpexpiretime": {comparison: deadline(time.Millisecond)},
		"msetex":                   {surround: reapExpired},

		"blpop brpop brpoplpush blmove bzpopmin bzpopmax": {admit: briefWait(-1), rarity: 8},
		"blmpop bzmpop": {admit: briefWait(1), rarity: 8},

		// Table order.
		"keys sinter sunion sdiff":           {comparison: anyOrder},
		"hkeys hvals smembers":               {comparison: tableOrder(1)},
		"hgetall":                            {comparison: tableOrder(2)},
		"sinterstore sunionstore sdiffstore": {surround: checkAndDropSet},
		"sort sort_ro":                       {comparison: sortOrder, surround: undoSort},
		"scan":                               {comparison: ofKeys.scanned(1)},
		"hscan":                              {comparison: ofHash.scanned(2)},
		"sscan":                              {comparison: ofSet.scanned(2)},
		"zscan":                              {comparison: ofZset.scanned(2)},

		"zlexcount zrangebylex zrevrangebylex zremrangebylex zrange": {surround: levelScores(1)},
		"zrangestore": {surround: levelScores(2)},

		"georadius georadiusbymember geosearchstore": {surround: dropStoredDistances},

		// Chance.
		"randomkey":   {comparison: ofKeys.drawn()},
		"hrandfield":  {comparison: ofHash.drawn(), admit: modestDraw},
		"srandmember": {comparison: ofSet.drawn(), admit: modestDraw},
		"zrandmember": {comparison: ofZset.drawn(), admit: modestDraw},
		"spop":        {comparison: ofSet.popped(), surround: undoPop},

		"hset rpush sadd zadd": {fills: true},

		// A payload has the oldest version that holds its value, where Redis's has the newest.
		"dump":           {comparison: comparison{match: sameType}},
		"restore-asking": {rarity: 10, forms: []string{"", "absent 0 junk", "absent x junk"}},
		// No pool has this key, so neither server ever connects to anything.
		"migrate": {rarity: 10, forms: []string{
			"", "127.0.0.1 0 absent 0 10", "127.0.0.1 x absent 0 -1 COPY REPLACE AUTH KEYS", "127.0.0.1 0 absent x 10", "127.0.0.1 0 absent 0 x",
			"127.0.0.1 0 absent 0 10 KEYS absent", "127.0.0.1 0 absent 0 10 AUTH2 user", "127.0.0.1 0 absent x y soon",
		}},

		// Forms to avoid.
		"set":      {admit: oneReply, fills: true},
		"setrange": {admit: modestOffset},
		"setbit":   {admit: modestBitOffsets, fills: true},
		"pfadd":    {fills: true},
		"geoadd":   {fills: true},
		"pfdebug":  {admit: notSIMD, rarity: 3},
		"bitfield": {admit: modestBitOffsets, surround: growFirst},
	}
}

func serverRules() map[string]rule {
	const rare, veryRare = 10, 100
	anyValue := comparison{match: sameType}
	return map[string]rule{
		// Exact, and safe in any form.
		"ping echo select swapdb": {rarity: 3},
		"auth":                    {admit: knownUser, rarity: 3},
		"dbsize object|encoding object|freq object|refcount": {},
		"flushdb flushall":                                             {rarity: veryRare},
		"object client config memory module slowlog":                   {rarity: rare},
		"client|setname client|getname client|setinfo client|no-evict": {rarity: rare},
		"client|no-touch client|unpause client|unblock":                {rarity: rare},
		"client|getredir client|trackinginfo client|caching":           {rarity: rare},
		"config|rewrite config|resetstat slowlog|reset memory|purge":   {rarity: veryRare},
		"command|getkeys command|getkeysandflags":                      {admit: plainKeys},

		// Each server describes itself.
		"object|idletime memory|usage":                {comparison: anyValue},
		"client|id client|info slowlog|len":           {comparison: anyValue, rarity: rare},
		"client|list slowlog|get command|count":       {comparison: anyValue, rarity: rare},
		"info command command|docs command|list":      {comparison: anyValue, rarity: veryRare},
		"memory|stats memory|doctor module|list":      {comparison: anyValue, rarity: veryRare},
		"memory|malloc-stats memory|help module|help": {comparison: anyValue, rarity: veryRare},
		"object|help client|help config|help":         {comparison: anyValue, rarity: veryRare},
		"command|help slowlog|help":                   {comparison: anyValue, rarity: veryRare},

		"pfselftest": {rarity: veryRare, forms: []string{"extra"}}, // or Redis takes seconds

		"role":   {rarity: rare},
		"lolwut": {comparison: anyValue, rarity: veryRare, forms: []string{"", "VERSION 1", "VERSION x"}},

		"time": {comparison: comparison{match: sameShape}, rarity: rare},
		"command|info": {
			comparison: comparison{match: sameCommandInfo},
			admit:      func(w words) bool { return len(w) > 2 }, // or it lists every command
		},

		// Subscribing changes what a connection may send, so the conversations test that.
		"subscribe psubscribe ssubscribe":       {rarity: veryRare, forms: []string{""}},
		"unsubscribe punsubscribe sunsubscribe": {rarity: veryRare, forms: []string{"", "news"}},
		"monitor":                               {rarity: veryRare, forms: []string{"extra"}},
		"publish spublish pubsub pubsub|channels pubsub|shardchannels":       {rarity: rare},
		"pubsub|numsub pubsub|shardnumsub pubsub|numpat":                     {rarity: rare},
		"latency latency|latest latency|history latency|graph latency|reset": {rarity: veryRare},
		"latency|doctor latency|histogram latency|help pubsub|help":          {comparison: anyValue, rarity: veryRare},

		"multi":                {surround: thenExec, rarity: rare},
		"exec discard unwatch": {rarity: rare},
		"watch":                {surround: thenUnwatch, rarity: rare},

		// These change the connection.
		"hello": {comparison: comparison{match: sameFieldsExcept("id", "modules")}, admit: knownUser, surround: restoreProtocol, rarity: rare},
		"reset": {surround: restoreProtocol, rarity: rare},
		"quit":  {closes: true},

		// These could change the server, so only harmless and refused forms go.
		"save":                {rarity: rare},
		"bgsave bgrewriteaof": {rarity: rare, forms: []string{"soon", "SCHEDULE soon"}},
		"lastsave":            {rarity: rare, forms: []string{"now"}},
		"waitaof":             {rarity: rare, forms: []string{"0 0 0", "1 0 0", "2 0 0", "0 -1 0", "0 0 -1", "0 0 x"}},
		"wait":                {rarity: rare, forms: []string{"0 0", "-1 0", "x 0", "0 -1", "0 x"}},
		"replicaof slaveof":   {rarity: rare, forms: []string{"NO ONE", "no", "127.0.0.1 x", "127.0.0.1 70000", "127.0.0.1 -1"}},
		"failover":            {rarity: rare, forms: []string{"", "ABORT", "ABORT x", "FORCE", "TIMEOUT 0", "TIMEOUT x", "TO a", "TO a b", "TO a 1 TO a 1"}},
		"sync":                {rarity: rare, forms: []string{"now"}},
		"psync":               {rarity: rare, forms: []string{"", "?"}},
		"replconf": {rarity: rare, forms: []string{
			"", "a", "a b", "listening-port x", "listening-port 1 capa eof", "rdb-only 2", "rdb-only x", "rdb-filter-only x",
		}},
		"debug":           {rarity: rare, forms: []string{"SLEEP 0"}},
		"shutdown":        {rarity: rare, forms: []string{"ABORT", "ABORT NOW", "SAVE NOSAVE", "soon"}},
		"client|reply":    {rarity: rare, forms: []string{"ON", "on", "", "loudly", "ON OFF"}},
		"client|pause":    {rarity: rare, forms: []string{"0", "0 WRITE", "0 all", "-1", "soon", "0 READ", ""}},
		"client|tracking": {rarity: rare, forms: []string{"OFF", "maybe", "ON PREFIX a", "ON OPTIN OPTOUT", "ON BCAST OPTIN", ""}},
		"client|kill": {rarity: rare, forms: []string{
			"", "nobody", "ID 0", "ID x", "ID 999999999", "ID 999999999 SKIPME no", "ID 999999999 SKIPME maybe", "ID 999999999 TYPE",
			"TYPE replica", "TYPE odd", "USER nobody", "ADDR nobody", "LADDR nobody", "MAXAGE 999999", "MAXAGE x", "COLOUR red",
		}},
		"config|get": {comparison: comparison{match: unordered(2)}, rarity: rare, forms: []string{
			"", "databases", "DATABASES", "nosuch", "set-max-*", "*-max-ziplist-*", "maxmemory maxmemory-policy maxmemory", "[hz]*-max-listpack-valu?",
		}},
		"config|set": {rarity: rare, forms: []string{
			"", "slowlog-max-len", "slowlog-max-len 64", "SLOWLOG-MAX-LEN 128 timeout 0", "slowlog-max-len 1 slowlog-max-len 2",
			"slowlog-max-len many", "slowlog-max-len -1", "timeout 0 nosuch 1", "databases 2", "maxmemory-policy odd",
		}},
		"hotkeys hotkeys|get hotkeys|stop hotkeys|reset": {rarity: veryRare},
		"hotkeys|help":  {comparison: anyValue, rarity: veryRare},
		"hotkeys|start": {rarity: veryRare, forms: []string{"", "METRICS 3 CPU", "METRICS 1 disk", "METRICS 1 CPU COUNT 65", "METRICS 1 NET SLOTS 1 1"}},
		// Users are compared by TestRandomRulesMeanWhatTheyDoInRedis.
		"acl acl|whoami acl|users acl|list acl|getuser acl|load acl|save": {rarity: veryRare},
		"acl|help":    {comparison: anyValue, rarity: veryRare},
		"acl|cat":     {rarity: veryRare, forms: []string{"", "nosuch", "all", "a b"}},
		"acl|setuser": {rarity: veryRare, forms: []string{"", "default", "default on", "default +nosuch"}},
		"acl|deluser": {rarity: veryRare, forms: []string{"", "default", "nobody"}},
		"acl|dryrun":  {rarity: veryRare, forms: []string{"", "default GET", "default GET k", "nobody GET k", "default nosuch"}},
		"acl|genpass": {rarity: veryRare, forms: []string{"0", "4097", "x", "1 2"}},
		"acl|log":     {rarity: veryRare, forms: []string{"RESET", "0", "-1", "x", "1 2"}},
		"module|load module|loadex module|unload": {comparison: comparison{ownErrors: true}, rarity: veryRare, forms: []string{"", "absent"}},
	}
}
