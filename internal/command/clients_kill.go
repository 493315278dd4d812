package command

import (
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/number"
)

const (
	errNoSuchClient handler.Error = "ERR No such client"
	errKillID       handler.Error = "ERR client-id should be greater than 0"
	errMaxAgeNumber handler.Error = "ERR maxage is not an integer or out of range"
	errMaxAgeTooLow handler.Error = "ERR maxage should be greater than 0"
)

// killFilter selects the clients to close. Its zero value selects all.
type killFilter struct {
	id                    int64
	addr, localAddr, user *[]byte
	minAgeSeconds         int64
	hasType               func(*Client) bool
	spared                *Client
}

func (f *killFilter) selects(c *Client, now time.Duration) bool {
	return c != f.spared && (f.hasType == nil || f.hasType(c)) && (f.id == 0 || f.id == c.ID) &&
		(f.addr == nil || string(*f.addr) == c.Addr) && (f.localAddr == nil || string(*f.localAddr) == c.LocalAddr) &&
		(f.user == nil || string(*f.user) == c.user.Load().Name()) && wholeSeconds(now-c.connected) >= f.minAgeSeconds
}

func parseKillFilter(c *Call) (killFilter, error) {
	if len(c.Args) == 3 {
		return killFilter{addr: &c.Args[2]}, nil
	}
	f := killFilter{spared: c.Client}
	for i := 2; i < len(c.Args); i += 2 {
		if i+1 == len(c.Args) {
			return f, handler.ErrSyntax
		}
		if err := f.add(c.Client, c.Args[i], c.Args[i+1]); err != nil {
			return f, err
		}
	}
	return f, nil
}

func (f *killFilter) add(caller *Client, option, arg []byte) error {
	var ok bool
	switch {
	case handler.Is(option, "id"):
		if f.id, ok = number.ParseInt(arg); !ok || f.id <= 0 {
			return errKillID
		}
	case handler.Is(option, "maxage"):
		if f.minAgeSeconds, ok = number.ParseInt(arg); !ok {
			return errMaxAgeNumber
		}
		if f.minAgeSeconds <= 0 {
			return errMaxAgeTooLow
		}
	case handler.Is(option, "type"):
		var err error
		f.hasType, err = parseClientType(arg)
		return err
	case handler.Is(option, "user"):
		if f.user = &arg; caller.instance.user(string(arg)) == nil {
			return handler.Errorf("ERR No such user '%s'", handler.UntilZero(arg))
		}
	case handler.Is(option, "addr"):
		f.addr = &arg
	case handler.Is(option, "laddr"):
		f.localAddr = &arg
	case handler.Is(option, "skipme") && handler.Is(arg, "yes"):
		f.spared = caller
	case handler.Is(option, "skipme") && handler.Is(arg, "no"):
		f.spared = nil
	default:
		return handler.ErrSyntax
	}
	return nil
}

func clientKill(c *Call) error {
	filter, err := parseKillFilter(c)
	if err != nil {
		return err
	}
	clients, err := c.allClients()
	if err != nil {
		return err
	}
	var outcome error
	killed, now := 0, c.Instance().Uptime()
	for _, client := range clients {
		if !filter.selects(client, now) {
			continue
		}
		if killed++; client == c.Client {
			outcome = ErrHangUp // after its reply
		} else {
			c.Instance().expel(client)
		}
	}
	switch oldForm := len(c.Args) == 3; {
	case !oldForm:
		c.Reply.Count(killed)
	case killed == 0:
		return errNoSuchClient
	default:
		c.Reply.OK()
	}
	return outcome
}
