package group

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/sleep"
)

// statusPatience is how long a node may take to say how it is.
const statusPatience = 2 * time.Second

// Client talks to nodes on their group ports, as they do to each other.
type Client struct {
	// Route is as in Options.
	Route func(address string) string

	secret string
	tls    *tls.Config
}

// NewClient returns a Client with the secret and the certificates of some settings.
func NewClient(cfg *config.Values) (c *Client, err error) {
	c = &Client{secret: cfg.Group.Secret}
	if cfg.Group.TLS {
		if c.tls, err = server.MutualTLS(cfg); err != nil {
			return nil, fmt.Errorf("group-tls: %w", err)
		}
	}
	return c, nil
}

// errSilent is also what a client port gives, since it waits for the rest of a request.
var errSilent = errors.New("it does not answer: it is stalled, or that is not a group port")

// dial returns a connection whose other end has shown that it has the secret. ctx bounds only the call.
func (c *Client) dial(ctx context.Context, address string, ours hello) (w *wire, theirs hello, err error) {
	via := address
	if c.Route != nil {
		via = c.Route(address)
	}
	plain, err := new(net.Dialer).DialContext(ctx, "tcp", via)
	if err != nil {
		return nil, theirs, err
	}
	defer context.AfterFunc(ctx, func() { _ = plain.Close() })()
	conn := plain
	if c.tls != nil {
		conn = tls.Client(plain, c.tls)
	}
	if w, err = shakeHands(conn, c.secret, true, wirePatience); err == nil {
		if err = w.send(toJSON(ours)); err == nil {
			err = w.receiveJSON(&theirs)
		}
	}
	if err == nil {
		return w, theirs, nil
	}
	if _ = plain.Close(); errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = errSilent
	} else if ctx.Err() != nil {
		err = ctx.Err()
	} else if w != nil && errors.Is(err, io.EOF) {
		err = errors.New("it hung up, as a node with another group-secret does")
	}
	return nil, theirs, fmt.Errorf("%s: %w", address, err)
}

func (c *Client) ask(ctx context.Context, address string, r request) (a answer, err error) {
	w, _, err := c.dial(ctx, address, hello{For: forRequest})
	if err != nil {
		return a, err
	}
	defer w.conn.Close()
	defer context.AfterFunc(ctx, func() { _ = w.conn.Close() })()
	if err = w.send(toJSON(r)); err == nil {
		err = w.receiveJSON(&a)
	}
	if err != nil {
		return a, fmt.Errorf("%s: %w", address, err)
	}
	return a, nil
}

// Status returns what one node knows.
func (c *Client) Status(ctx context.Context, address string) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, statusPatience)
	defer cancel()
	a, err := c.ask(ctx, address, request{})
	return a.Status, err
}

// Remove takes a node out of the group that the one at address is in.
func (c *Client) Remove(ctx context.Context, address string, node uint64) error {
	return c.demand(ctx, address, request{Do: doRemove, Member: Member{ID: node}})
}

// HandOver has the present leader give way to a node, or to the best one if that is 0.
func (c *Client) HandOver(ctx context.Context, address string, from, to uint64) error {
	return c.demand(ctx, address, request{Do: doHandOver, From: from, Member: Member{ID: to}})
}

// demand finds the leader through any node, and repeats a request until it has been carried out or refused.
func (c *Client) demand(ctx context.Context, through string, r request) error {
	for address := through; ; {
		a, err := c.ask(ctx, address, r)
		switch {
		case err != nil && address == through:
			return err
		case err == nil && a.Refusal != "":
			return errors.New(a.Refusal)
		case err == nil && a.Done:
			return nil
		}
		if leader, known := a.Status.Member(a.Status.Leader); known && address == through && leader.ID != a.Status.Node {
			address = leader.Address
		} else if a.Status.Leader != a.Status.Node || err != nil {
			address = through
		}
		if !sleep.For(ctx, askInterval/4) {
			return errors.New("no leader has done it in time; does the group have a majority?")
		}
	}
}
