package server

// feedWindowBytes is how much of a replica's stream its connection holds. The rest stays in the backlog, which all
// replicas share. It is below highWaterBytes, so that acknowledgements are always read.
const feedWindowBytes = highWaterBytes * 3 / 4

// feeding is the state of a connection that sends to a replica.
type feeding struct {
	lag int
	// full means that it has stopped pulling for want of room.
	full bool
}

// takeFeed adds what there is for a replica to the output.
func (c *conn) takeFeed() {
	feed := c.client.Feed()
	if feed == nil || c.closing() {
		return
	}
	for more := true; more; c.sealReply() {
		if c.feeding.full = c.unsent() >= feedWindowBytes; c.feeding.full {
			break
		}
		c.openReply()
		before := len(c.reply.Buf)
		output, position := feed.Pull(c.reply.Buf, replyChunkBytes)
		c.reply.Buf, c.awaits, more = output, max(c.awaits, position), len(output) > before
	}
	c.feeding.lag = int(feed.Lag(c.traffic.BytesIn))
}

// refill follows a send.
func (c *conn) refill() {
	if c.feeding.full && c.unsent() < feedWindowBytes/2 {
		c.feeding.full = false
		c.home.wake(c)
	}
}
