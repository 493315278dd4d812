package command

import (
	"net"
	"strings"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/replica"
)

// maxAnnouncedHostBytes is Redis's limit.
const maxAnnouncedHostBytes = 255

// Feed returns what the connection is to send, if it is a replica's. It then gets no replies.
func (c *Client) Feed() *replica.Feed { return c.feed.Load() }

func (c *Client) isReplica() bool { return c.Feed() != nil }

// asReplica returns what the client has said with REPLCONF.
func (c *Client) asReplica() *replica.Peer {
	if c.announced == nil {
		host, _, _ := net.SplitHostPort(c.Addr) // a Unix socket has none
		if c.Unix {
			host = ""
		}
		c.announced = &replica.Peer{Address: replica.Address{Host: host}, Wake: c.Wake, Kill: c.Kill}
	}
	return c.announced
}

func synchronise(c *Call) (err error) {
	client, node := c.Client, c.Instance().replication
	switch {
	case client.isReplica():
		return nil
	case c.Instance().inGroup():
		return errInGroup
	case client.inProcess:
		return handler.Error("ERR A replica needs a connection of its own.")
	}
	request := replica.Request{Resumable: len(c.Args) > 1}
	if request.Resumable {
		if request.Next, err = c.Int(2); err != nil {
			return err
		}
		request.ID = string(c.Args[1])
	}
	if len(c.Args) > 3 && handler.Is(c.Args[3], "failover") {
		if err := c.errand(func() error { return node.TakeOver(request.ID) }); err != nil {
			return err
		}
	}
	feed, err := node.Attach(*client.asReplica(), request)
	if err != nil {
		return err
	}
	client.stopListening()
	client.setSpecial(repliesOff, true)
	if client.feed.Store(feed); client.gone.Load() {
		feed.Close()
		return ErrHangUp
	}
	return nil
}

func replconf(c *Call) error {
	if len(c.Args)%2 == 0 {
		return handler.ErrSyntax
	}
	for i := 1; i < len(c.Args); i += 2 {
		// Neither of these has a reply.
		if handler.Is(c.Args[i], "ack") {
			acknowledge(c, c.Args[i+1:])
			return nil
		} else if handler.Is(c.Args[i], "getack") {
			return nil
		}
		if err := announce(c, c.Client.asReplica(), i); err != nil {
			return err
		}
	}
	c.Reply.OK()
	return nil
}

func acknowledge(c *Call, args [][]byte) {
	applied, ok := number.ParseInt(args[0])
	synced := int64(-1)
	if ok && len(args) > 2 && handler.Is(args[1], "fack") {
		synced, ok = number.ParseInt(args[2])
	}
	if feed := c.Client.Feed(); ok && feed != nil {
		feed.Acknowledge(applied, synced)
	}
}

// announce takes the option at Args[i].
func announce(c *Call, peer *replica.Peer, i int) error {
	switch option, arg := c.Args[i], c.Args[i+1]; {
	case handler.Is(option, "listening-port"):
		port, err := c.Int(i + 1)
		if err != nil {
			return err
		}
		peer.Port = int(port)
	case handler.Is(option, "ip-address") && len(arg) > maxAnnouncedHostBytes:
		return handler.Errorf("ERR REPLCONF ip-address provided by replica instance is too long: %d bytes", len(arg))
	case handler.Is(option, "ip-address") && !isAddress(arg):
		return handler.Error("ERR REPLCONF ip-address provided by replica instance is not an address")
	case handler.Is(option, "ip-address"):
		peer.Host = string(arg)
	case handler.Is(option, "capa"):
		peer.KnowsForks = peer.KnowsForks || handler.Is(arg, "psync2")
	case handler.Is(option, "rdb-only"), handler.Is(option, "rdb-no-compress"), handler.Is(option, "rdb-no-checksum"):
		on, err := c.Int(i + 1)
		if err != nil {
			return err
		} else if on != 0 && on != 1 {
			return errNotZeroOrOne
		}
		if handler.Is(option, "rdb-only") { // the others are hints
			peer.CopyOnly = on == 1
		}
	case handler.Is(option, "rdb-filter-only"):
		functions := false
		for word := range strings.FieldsSeq(string(arg)) {
			if functions = handler.Is([]byte(word), "functions"); !functions {
				return handler.Errorf("ERR Unsupported rdb-filter-only option: %s", handler.Excerpt([]byte(word), len(word)))
			}
		}
		peer.CopyOnly, peer.NoKeys, peer.NoFunctions = true, true, !functions
	default:
		return handler.Errorf("ERR Unrecognized REPLCONF option: %s", handler.UntilZero(option))
	}
	return nil
}
