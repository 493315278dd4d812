package conformance

// scriptRules keeps the generator to scripts whose results are fixed. Random words would only ever be syntax errors.
func scriptRules() map[string]rule {
	const (
		rare      = 10
		returnOne = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db"
	)
	return map[string]rule{
		"eval eval_ro": {rarity: 3, forms: []string{
			"", "return{KEYS,ARGV} 1 a b", "return{KEYS,ARGV} 2 a", "return(1) x", "return(1) -1", "error'no' 0",
			"return(redis.call('incr',KEYS[1])) 1 a", "return(redis.pcall(unpack(ARGV))) 0 RPUSH a x y",
			"return(redis.call(unpack(ARGV))) 0 MGET a b", "redis.setresp(3)return(redis.call(unpack(ARGV))) 0 ZRANGE a 0 -1 WITHSCORES",
		}},
		"evalsha evalsha_ro": {rarity: rare, forms: []string{"", "short 0", returnOne + " x", returnOne + " 1"}},
		"script|load":        {rarity: rare, forms: []string{"", "return(2)", "#!lua"}},
		"script|debug":       {rarity: rare, forms: []string{"", "NO NO"}}, // Redis refuses the rest in a pipeline
		"script function fcall fcall_ro script|exists script|flush script|kill": {rarity: rare},
		"function|load function|delete function|flush function|restore":         {rarity: rare},
		"function|list function|stats function|kill":                            {rarity: rare},
		"script|help function|help function|dump":                               {comparison: comparison{match: sameType}, rarity: 10 * rare},
	}
}
