package command

// QueueArgs queues a request that needs no parsing. Its arguments must stay unchanged until Finish.
func (x *Executor) QueueArgs(client *Client, args [][]byte) {
	x.queue(client.DB, append(x.args, args...), 0, maxLoopArgs)
}

// GoInProcess readies a new client that has no socket. It speaks RESP3, and takes its pushes apart from its replies,
// which are Typed.
func (c *Client) GoInProcess() {
	c.inProcess, c.RESP3 = true, true
	c.Pushes.SetRESP3(true)
}

// UserName returns the user that the client acts as, or "" if it has yet to log in.
func (c *Client) UserName() string {
	if c.Anonymous() {
		return ""
	}
	return c.user.Load().Name()
}

// Pristine reports whether no command has left anything on an in-process client but, perhaps, another user.
// Only whoever runs its commands may call it.
func (c *Client) Pristine() bool {
	c.mu.Lock()
	unlabelled := c.shown.labels == labels{}
	c.mu.Unlock()
	return unlabelled && c.special&^behind == 0 && c.DB == 0 && c.RESP3 && c.watch.Len() == 0
}
