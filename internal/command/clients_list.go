package command

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/number"
	"github.com/sorreldb/sorrel/internal/pubsub"
)

const errInvalidClientID handler.Error = "ERR Invalid client ID"

// maxClientsOnLoop is how many clients a loop may describe or search in one command.
const maxClientsOnLoop = 32

// allClients returns the connected clients, oldest first, or asks to leave the loop if they are many.
func (c *Call) allClients() ([]*Client, error) {
	if c.Instance().clients.count() > maxClientsOnLoop {
		if err := c.LeaveLoop(); err != nil {
			return nil, err
		}
	}
	return c.Instance().Clients(), nil
}

// parseClientType returns a test of whether a client has a type.
func parseClientType(arg []byte) (func(*Client) bool, error) {
	switch {
	case handler.Is(arg, "normal"):
		return func(c *Client) bool { return !c.isSubscriber() && !c.isReplica() && !c.primary }, nil
	case handler.Is(arg, "pubsub"):
		return (*Client).isSubscriber, nil
	case handler.Is(arg, "replica") || handler.Is(arg, "slave"):
		return (*Client).isReplica, nil
	case handler.Is(arg, "master"):
		return func(c *Client) bool { return c.primary }, nil
	}
	return nil, handler.Errorf("ERR Unknown client type '%s'", handler.UntilZero(arg))
}

func clientInfo(c *Call) error { return c.replyClients([]*Client{c.Client}) }

func clientList(c *Call) error {
	clients, err := clientsToList(c)
	if err != nil {
		return err
	}
	return c.replyClients(clients)
}

func clientsToList(c *Call) ([]*Client, error) {
	switch {
	case len(c.Args) == 2:
		return c.allClients()
	case len(c.Args) == 4 && handler.Is(c.Args[2], "type"):
		hasType, err := parseClientType(c.Args[3])
		if err != nil {
			return nil, err
		}
		clients, err := c.allClients()
		return slices.DeleteFunc(clients, func(client *Client) bool { return !hasType(client) }), err
	case len(c.Args) < 4 || !handler.Is(c.Args[2], "id"):
		return nil, handler.ErrSyntax
	}
	var clients []*Client
	for _, arg := range c.Args[3:] {
		id, ok := number.ParseInt(arg)
		if !ok {
			return nil, errInvalidClientID
		}
		if client := c.Instance().clients.find(id); client != nil {
			clients = append(clients, client)
		}
	}
	if len(clients) > maxClientsOnLoop {
		return clients, c.LeaveLoop()
	}
	return clients, nil
}

func (c *Call) replyClients(clients []*Client) error {
	const maxBytesOnLoop = 64 << 10
	c.Client.ShowSession()
	now := c.Instance().Uptime()
	var text strings.Builder
	for _, client := range clients {
		seen := client.seen()
		if client == c.Client {
			seen.LastActive = now
		}
		// Labels can be of any length.
		if text.Len()+len(seen.name)+len(seen.libName)+len(seen.libVersion) > maxBytesOnLoop {
			if err := c.LeaveLoop(); err != nil {
				return err
			}
		}
		client.describe(&text, &seen, now)
	}
	c.Reply.Text(text.String())
	return nil
}

// describe writes a line of CLIENT LIST. Arguments are parsed in place and replies have no fixed buffer, so
// the fields for those are 0.
func (c *Client) describe(text *strings.Builder, seen *shownClient, now time.Duration) {
	command, events := "NULL", "r"
	if seen.lastCommand != nil {
		command = seen.lastCommand.Name
	}
	if seen.OutputBytes > 0 {
		events = "rw"
	}
	fmt.Fprintf(text, "id=%d addr=%s laddr=%s fd=%d name=%s age=%d idle=%d flags=%s db=%d",
		c.ID, c.Addr, c.LocalAddr, c.FD, shownLabel(seen.name), wholeSeconds(now-c.connected), wholeSeconds(now-seen.LastActive),
		c.flagLetters(seen), seen.db)
	fmt.Fprintf(text, " sub=%d psub=%d ssub=%d",
		c.subscriber.Count(pubsub.Channel), c.subscriber.Count(pubsub.Pattern), c.subscriber.Count(pubsub.Shard))
	fmt.Fprintf(text, " multi=%d watch=%d qbuf=%d qbuf-free=0 argv-mem=0 multi-mem=%d",
		seen.queued, seen.watched, seen.InputBytes, seen.queuedBytes)
	fmt.Fprintf(text, " rbs=0 rbp=0 obl=%d oll=0 omem=%[1]d tot-mem=%d events=%s", seen.OutputBytes, seen.memory(), events)
	fmt.Fprintf(text, " cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s",
		command, c.user.Load().Name(), redirection(c.tracker.Options()), protocolVersion(seen.resp3), shownLabel(seen.libName), shownLabel(seen.libVersion))
	fmt.Fprintf(text, " tot-net-in=%d tot-net-out=%d tot-cmds=%d\n", seen.BytesIn, seen.BytesOut, seen.commands)
}

func shownLabel(label string) string {
	shown, _, _ := strings.Cut(label, "\x00")
	return shown
}

func (c *Client) flagLetters(seen *shownClient) string {
	tracking := c.tracker.Options()
	letters := strings.Join(namesOfSet([]namedFlag{
		{"O", c.isMonitor()}, {"S", c.isReplica()}, {"M", c.primary},
		{"P", c.isSubscriber()}, {"x", seen.queued >= 0}, {"b", c.blocked.Load() != nil || c.postponed.Load() != nil},
		{"t", tracking != nil}, {"R", c.tracker.Broken()}, {"B", tracking != nil && tracking.Broadcast},
		{"d", c.watch.Tripped()}, {"U", c.Unix}, {"r", seen.readOnly}, {"e", seen.noEvict}, {"T", seen.noTouch},
	}), "")
	if letters == "" {
		return "N"
	}
	return letters
}

func wholeSeconds(d time.Duration) int64 { return int64(max(d, 0) / time.Second) }
