package command

// special is a set of the states, of a client or of the server, in which a command does not simply run. While both
// are empty, admitting a command costs one test.
type special uint32

const (
	// Of a client.
	queueing special = 1 << iota // between MULTI and EXEC
	subscribed
	monitoring
	tracks
	cachingChosen // by CLIENT CACHING, for the next command
	repliesOff
	skipsReply
	skipsNextReply
	behind     // a courier has some of what its commands pushed
	untouching // by CLIENT NO-TOUCH

	// Imposed on a client, by any goroutine.
	anonymous  // it must log in
	restricted // its user may not do everything

	// Of the server.
	monitored
	weighingKeys // for HOTKEYS
	loading      // the data is not all in memory
	scriptBusy
	writesPaused
	allPaused
	following       // the data is a copy of another server's
	writableReplica // clients may write to it all the same; only with following
	stale           // and it is not to be read; only with following
	fewReplicas     // than min-replicas-to-write
	clusterDown     // by cluster-require-full-coverage
)

// concernsReply is the states for Call.settleReply.
const concernsReply = tracks | repliesOff | skipsReply | skipsNextReply

func (c *Call) special() special {
	return c.Client.special | special(c.Client.imposed.Load()|c.Client.instance.special.Load())
}

func (in *Instance) state() special { return special(in.special.Load()) }

func (in *Instance) setSpecial(state special, on bool) {
	if on {
		in.special.Or(uint32(state))
	} else {
		in.special.And(^uint32(state))
	}
}

func (c *Client) setSpecial(state special, on bool) {
	if c.special &^= state; on {
		c.special |= state
	}
}
