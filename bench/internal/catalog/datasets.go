package catalog

import (
	"github.com/sorreldb/sorrel/internal/command/spec"
)

// A Dataset is what the servers hold while some of the commands run.
type Dataset struct {
	Name string
	// Fill is a template for each element, and Finish one for each key afterwards.
	Fill, Finish   string
	Keys, Elements int
	// Length, if the keys are collections, is the command that counts their elements.
	Length     string
	ServerArgs []string
}

// words are the values of arguments, by their names in the syntax. A template can also use one as <name>.
type words map[string]string

// A kind is a dataset in two sizes.
type kind struct {
	name, fill, finish, length string
	serverArgs                 []string
	words                      words
	small, large               size
}

// A size with no keys is left out.
type size struct {
	keys, elements int
	words          words
}

const (
	largeElements = 100_000
	addEntry      = "XADD key:{key} 1-* sensor {digits:4} reading {data:10}"
)

func stringKind(name, options string, keys int, serverArgs ...string) *kind {
	return &kind{
		name: name, fill: "SET key:{key} <value>" + options, serverArgs: serverArgs,
		words: words{"start": "2", "end": "-3", "offset": "0"},
		small: size{keys, 0, words{"value": "{data:14}"}},
		large: size{10_000, 0, words{"value": "{data:4096}"}},
	}
}

func collection(name, fill, length string, smallKeys int, w words) *kind {
	return &kind{name: name, fill: fill, length: length, words: w, small: size{keys: smallKeys, elements: 10}, large: size{keys: 1, elements: largeElements}}
}

var (
	texts    = stringKind("strings", "", 1_000_000)
	expiring = stringKind("expiring", " EX 86400", 500_000)
	counted  = stringKind("lfu", "", 200_000, "--maxmemory-policy", "allkeys-lfu")
	counters = &kind{name: "counters", fill: "SET key:{key} {digits:6}", small: size{keys: 1_000_000}}
	bitmaps  = &kind{
		name: "bitmaps", fill: "SET key:{key} <bits>", words: words{"value": "{below:2}", "bit": "1"},
		small: size{100_000, 0, words{"bits": "{data:128}", "offset": "{below:1000}"}},
		large: size{16, 0, words{"bits": "{data:1000000}", "offset": "{below:7999000}"}},
	}
	sketches = &kind{name: "sketches", fill: "PFADD key:{key} {elem}", small: size{keys: 2000, elements: 100}, large: size{keys: 30, elements: 10_000}}
	// The places are in a region of about 66 by 100 km. A circle holds all of a small key's, and about 47 of the large one's.
	places = &kind{
		name: "places", fill: "GEOADD key:{key} <longitude> <latitude> {elem}", length: "ZCARD",
		words: words{"longitude": "2.{digits:6}", "latitude": "48.{digits:6}", "unit": "KM", "member1": "{elem}", "member2": "{other}"},
		small: size{20_000, 10, words{"radius": "150"}},
		large: size{1, largeElements, words{"radius": "1"}},
	}

	hashes      = collection("hashes", "HSET key:{key} {elem} <value>", "HLEN", 100_000, words{"value": "{digits:10}"})
	timedHashes = collection("timed-hashes", "HSETEX key:{key} EX <seconds> FIELDS 1 {elem} <value>", "HLEN", 20_000, hashes.words)
	// Lists keep their elements, so that a search finds them. Queues keep only their length.
	lists    = collection("lists", "RPUSH key:{key} {elem}", "LLEN", 100_000, words{"pivot": "{elem}"})
	queues   = collection("queues", lists.fill, "LLEN", 100_000, words{"element": "{data:10}"})
	sets     = collection("sets", "SADD key:{key} {elem}", "SCARD", 100_000, nil)
	setPairs = collection("set-pairs", sets.fill+"; SADD two:{key} {half}", "SCARD", 20_000, bothKeys)
	zsets    = collection("zsets", "ZADD key:{key} {n} {elem}", "ZCARD", 100_000, words{"min": "{n}", "max": "{n+9}"})
	// The scores of boards wander.
	boards    = collection("boards", "ZADD key:{key} <score> {elem}", "ZCARD", 100_000, words{"score": "{digits:6}"})
	lexicons  = collection("lexicons", "ZADD key:{key} 0 {elem}", "ZCARD", 20_000, words{"min": "[{elem}", "max": "+"})
	zsetPairs = collection("zset-pairs", zsets.fill+"; ZADD two:{key} {n} {half}", "ZCARD", 20_000, bothKeys)
	bothKeys  = words{"key": "key:{key} two:{key}", "numkeys": "2"}

	// The IDs are 1-0, 1-1 and so on, and every entry is pending.
	streams = &kind{
		name: "streams", fill: addEntry, length: "XLEN",
		finish: "XGROUP CREATE key:{key} g 0; XREADGROUP GROUP g worker STREAMS key:{key} >",
		words:  words{"id": "1-{n}", "start": "1-{n}", "end": "+", "group": "g", "consumer": "worker", "min-idle-time": "0"},
		small:  size{keys: 10_000, elements: 10}, large: size{keys: 1, elements: largeElements},
	}
)

// kinds is in the order of a run.
var kinds = []*kind{
	texts, expiring, counted, counters, bitmaps, sketches, places, hashes, timedHashes, lists, queues, sets, setPairs,
	zsets, boards, lexicons, zsetPairs, streams,
}

// usualKinds also says which groups hold data commands.
var usualKinds = map[spec.Group]*kind{
	spec.String: texts, spec.Generic: texts, spec.Bitmap: bitmaps, spec.HyperLogLog: sketches, spec.Geo: places,
	spec.Hash: hashes, spec.List: queues, spec.Set: sets, spec.SortedSet: zsets, spec.Stream: streams,
}

// usualWords hold where neither the recipe nor the dataset has a word. The times are in the year 2100.
var usualWords = words{
	"field": "{elem}", "member": "{elem}", "element": "{elem}",
	"index": "{n}", "start": "{n}", "stop": "{n+9}", "score": "{n}",
	"increment": "{digits:2}", "decrement": "{digits:2}", "cursor": "{digits:12}", "timeout": "0", "encoding": "u16",
	"numkeys": "1", "numfields": "1", "numids": "1",
	"seconds": "8{digits:4}", "milliseconds": "8{digits:7}",
	"unix-time-seconds": "41025{digits:5}", "unix-time-milliseconds": "41025{digits:8}",
}
