package config

// A directive is a line of a file that is not a setting, and so is unknown to
// CONFIG GET and SET. The remaining one, include, is the parser's own.
type directive struct {
	name string
	// needs is the missing feature that the directive asks for. Without one,
	// the directive is retired: it takes one argument and is ignored.
	needs feature
}

var directives = []directive{
	{name: "user", needs: accessControl},
	{name: "rename-command", needs: accessControl},
	{name: "loadmodule", needs: modules},
	{name: "sentinel", needs: sentinel},
	{name: "list-max-ziplist-entries"},
	{name: "list-max-ziplist-value"},
	{name: "lua-replicate-commands"},
	{name: "io-threads-do-reads"},
}
