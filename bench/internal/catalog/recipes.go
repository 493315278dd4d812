package catalog

import "strings"

// A recipe is what the declarations of some commands cannot say. A command with none runs alone, with its required
// arguments, on its group's usual data.
type recipe struct {
	commands string
	on       *kind
	// request is a template in which @ stands for the derived command.
	request string
	// with gives arguments their words, and includes them if they are optional.
	with words
	// blanks is how many nulls, empty arrays and integers below 1 the replies to one request may hold.
	blanks int
	// spoils says that the data keeps its size, but is no longer what other commands expect.
	spoils bool
}

const (
	setAgain   = "; SET key:{key} <value>"
	claimAgain = "; XCLAIM key:{key} g worker 0 1-{n} FORCE JUSTID"
	deliver    = "; XREADGROUP GROUP g worker COUNT 1 STREAMS key:{key} >"
)

func times(n int, text string) string { return strings.Repeat(text+" ", n) }

var (
	tenPairs   = words{"data": times(10, "key:{rand} <value>"), "numkeys": "10"}
	threeNames = times(3, "{other}")
	oldestID   = words{"id": "1-{visit}"}
)

// untimed gives the reason for each data command that has no workload.
var untimed = map[string]string{
	"migrate": "waits for another server", "wait": "waits for replicas", "waitaof": "waits for the disk",
	"pfdebug": "is for debugging", "pfselftest": "is for debugging",
}

var recipes = []recipe{
	{commands: "mget", with: words{"key": times(10, "key:{rand}")}},
	{commands: "mset", with: tenPairs},
	{commands: "msetex", on: expiring, request: "@ EX <seconds>", with: tenPairs},
	{commands: "getdel delex del unlink", request: "@" + setAgain},
	{commands: "append", request: "@" + setAgain, with: words{"value": "{data:10}"}},
	{commands: "setnx msetnx", request: "DEL key:{key}; @"},
	{commands: "lcs", with: words{"key2": "key:{rand}"}},
	{commands: "getex", on: expiring, request: "@ EX <seconds>"},
	{commands: "setex psetex expire pexpire expireat pexpireat ttl pttl expiretime pexpiretime", on: expiring},
	{commands: "persist", on: expiring, request: "@; EXPIRE key:{key} <seconds>"},
	{commands: "incr decr incrby decrby increx", on: counters},
	{commands: "incrbyfloat", on: counters, request: "@; INCRBYFLOAT key:{key} -1.5", with: words{"increment": "1.5"}},

	{commands: "rename", request: "@; RENAME new:{key} key:{key}", with: words{"newkey": "new:{key}"}},
	{commands: "renamenx", request: "@; RENAMENX new:{key} key:{key}", with: words{"newkey": "new:{key}"}},
	{commands: "move", request: "@; SELECT 1; MOVE key:{key} 0; SELECT 0", with: words{"db": "1"}},
	{commands: "copy", request: "@ REPLACE"},
	{commands: "restore", request: "@ REPLACE", with: words{"ttl": "0", "serialized-value": DumpedValue}},
	{commands: "keys", with: words{"pattern": "key:A*"}},
	{commands: "object|idletime", blanks: 1},
	{commands: "object|freq", on: counted, blanks: 1},
	{commands: "sort sort_ro", on: lists, request: "@ ALPHA"},

	{commands: "setbit getbit bitpos", blanks: 1},
	{commands: "bitop", with: words{"key": "key:{key} key:{rand}"}},
	{commands: "bitfield", request: "@ INCRBY <encoding> <offset> <increment>"},
	{commands: "bitfield_ro", request: "@ GET <encoding> <offset>"},
	{commands: "pfadd", request: "@ {elem}", blanks: 1},
	{commands: "pfcount", with: words{"key": times(3, "key:{rand}")}},
	{commands: "pfmerge", request: "DEL out; @ key:{key} key:{rand}", blanks: 1},
	{commands: "geoadd", blanks: 1},
	{commands: "geohash geopos", request: "@ {elem}"},

	{commands: "hmget", with: words{"field": threeNames}},
	{commands: "hset", blanks: 1},
	{commands: "hdel hgetdel", request: "@; HSET key:{key} {elem} <value>"},
	{commands: "hsetnx", request: "HDEL key:{key} {elem}; @"},
	{commands: "hincrbyfloat", request: "@; HINCRBYFLOAT key:{key} {elem} -1.5", with: words{"increment": "1.5"}},
	{commands: "hexpire hpexpire hexpireat hpexpireat httl hpttl hexpiretime hpexpiretime", on: timedHashes},
	{commands: "hgetex hsetex", on: timedHashes, with: words{"expiration": "EX <seconds>"}},
	{commands: "hpersist", on: timedHashes, request: "@; HEXPIRE key:{key} <seconds> FIELDS 1 {elem}"},

	{commands: "lpush lpushx", request: "@; RPOP key:{key}"},
	{commands: "rpush rpushx", request: "@; LPOP key:{key}"},
	{commands: "lpop blpop lmpop blmpop", request: "LPUSH key:{key} <element>; @"},
	{commands: "rpop brpop", request: "RPUSH key:{key} <element>; @"},
	{commands: "lmove blmove rpoplpush brpoplpush", with: words{"destination": "key:{key}", "whereto": "RIGHT"}},
	{commands: "ltrim", request: "LPUSH key:{key} <element>; @", with: words{"start": "0", "stop": "-2"}},
	{commands: "lrange", on: lists, with: words{"start": "0", "stop": "99"}},
	{commands: "lpos", on: lists, blanks: 1},
	{commands: "linsert", on: lists, request: "@; LREM key:{key} 1 {seq}", with: words{"element": "{seq}"}},
	{commands: "lrem", on: lists, request: "RPUSH key:{key} {seq}; @", with: words{"count": "1", "element": "{seq}"}},

	{commands: "sadd", request: "@; SREM key:{key} {seq}x", with: words{"member": "{seq}x"}},
	{commands: "srem", request: "@; SADD key:{key} {elem}"},
	{commands: "smove", on: setPairs, request: "SADD key:{key} {seq}x; @; SREM two:{key} {seq}x", with: words{"destination": "two:{key}", "member": "{seq}x"}},
	{commands: "spop", request: "SADD key:{key} {data:10}; @", spoils: true},
	{commands: "smismember zmscore", with: words{"member": threeNames}},
	{commands: "sinter sintercard sinterstore sunion sunionstore sdiff sdiffstore", on: setPairs},

	{commands: "zadd zincrby", on: boards, blanks: 1},
	{commands: "zrem", request: "@; ZADD key:{key} {n} {elem}"},
	{commands: "zrank zrevrank", blanks: 1},
	{commands: "zremrangebyscore", request: "@; ZADD key:{key} {n} {elem}", with: words{"max": "{n}"}},
	{commands: "zpopmin bzpopmin zmpop bzmpop zremrangebyrank", request: "ZADD key:{key} -1 {data:10}; @", with: words{"start": "0", "stop": "0"}},
	{commands: "zpopmax bzpopmax", request: "ZADD key:{key} 1000000 {data:10}; @"},
	{commands: "zlexcount", on: lexicons},
	{commands: "zrangebylex zrevrangebylex", on: lexicons, request: "@ LIMIT 0 10"},
	{commands: "zremrangebylex", on: lexicons, request: "@; ZADD key:{key} 0 {elem}", with: words{"max": "[{elem}"}},
	{commands: "zinter zintercard zinterstore zunion zunionstore zdiff zdiffstore", on: zsetPairs},

	{commands: "xadd", request: "@ MAXLEN {size} * sensor {digits:4} reading {data:10}", with: words{"id-selector": "", "data": ""}, spoils: true},
	{commands: "xtrim", request: addEntry + "; @", with: words{"threshold": "{size}"}, blanks: 1, spoils: true},
	{commands: "xdel xdelex", request: addEntry + "; @", with: oldestID, spoils: true},
	{commands: "xackdel", request: addEntry + deliver + "; @", with: oldestID, spoils: true},
	{commands: "xreadgroup", request: addEntry + "; @; XACK key:{key} g 1-{visit}; XDEL key:{key} 1-{visit}", with: words{"count": "1", "id": ">"}, spoils: true},
	{commands: "xrange xrevrange", request: "@ COUNT 10"},
	{commands: "xread", with: words{"count": "10", "id": "1-{below:9}"}},
	{commands: "xack xnack", request: "@" + claimAgain},
	{commands: "xpending", request: "@ <start> + 10", blanks: 20},
	{commands: "xautoclaim", request: "@ COUNT 10", blanks: 1},
	{commands: "xsetid", with: words{"last-id": "2-0"}, spoils: true},
	{commands: "xcfgset", request: "@ IDMP-DURATION {digits:3}"},
	{commands: "xidmprecord", with: words{"pid": "producer", "iid": "{elem}", "stream-id": "1-{n}"}, spoils: true},
	{commands: "xgroup|create", request: "@; XGROUP DESTROY key:{key} {seq}", with: words{"group": "{seq}"}},
	{commands: "xgroup|destroy", request: "XGROUP CREATE key:{key} {seq} $; @", with: words{"group": "{seq}"}},
	{commands: "xgroup|createconsumer", request: "@; XGROUP DELCONSUMER key:{key} g {seq}", with: words{"consumer": "{seq}"}, blanks: 1},
	{commands: "xgroup|delconsumer", request: "XGROUP CREATECONSUMER key:{key} g {seq}; @", with: words{"consumer": "{seq}"}, blanks: 1},
	{commands: "xgroup|setid", spoils: true},
	{commands: "xinfo|stream xinfo|groups xinfo|consumers", blanks: 6},
}
