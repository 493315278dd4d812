package command

// replyField writes one entry of a map.
func (c *Call) replyField(name, value string) {
	c.Reply.BulkString(name)
	c.Reply.BulkString(value)
}

func (c *Call) replyIntField(name string, value int64) {
	c.Reply.BulkString(name)
	c.Reply.Int(value)
}

// replyFlags writes a set of names.
func (c *Call) replyFlags(names []string) {
	c.Reply.Set(len(names))
	for _, name := range names {
		c.Reply.Status(name)
	}
}

func argStrings(args [][]byte) []string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = string(arg)
	}
	return texts
}
