package config

// A directive is a line of a file that is not a setting, and so is unknown to
// CONFIG GET and SET. The remaining one, include, is the parser's own.
type directive struct {
	name string
	// needs is the missing feature that the directive asks for.
	needs feature
	// help is set for a directive whose lines are kept for Store.Lines, if accepts their number of arguments.
	// With neither needs nor help, a directive is retired: it takes one argument and is ignored.
	help    string
	accepts func(args int) bool
}

var directives = []directive{
	{name: "user", accepts: func(args int) bool { return args > 0 },
		help: "Defines a user: a name, and then [rules](security.md#rules). Not together with `aclfile`."},
	{name: "rename-command", accepts: func(args int) bool { return args == 2 },
		help: "Gives a command another name, or removes it if that is empty."},
	{name: "loadmodule", needs: modules},
	{name: "sentinel", needs: sentinel},
	{name: "list-max-ziplist-entries"},
	{name: "list-max-ziplist-value"},
	{name: "lua-replicate-commands"},
	{name: "io-threads-do-reads"},
}

// A Line is one use of a directive that only the server can judge.
type Line struct {
	Args []string
	name string
	at   origin
}

// Source names the file that has the line.
func (l Line) Source() string { return l.at.source }

// Fail says where the line is that a cause concerns.
func (l Line) Fail(cause error) error { return l.at.fail(l.name, cause) }

// Lines returns the lines of the directive "user" or "rename-command", in order.
func (st *Store) Lines(directive string) []Line { return st.lines[directive] }
