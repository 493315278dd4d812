package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sorreldb/sorrel/internal/group"
	"github.com/sorreldb/sorrel/internal/sleep"
)

// askInterval is the pause before a group is asked again.
const askInterval = 25 * time.Millisecond

// caller makes requests of groups.
type caller struct {
	peers *group.Client
	// patience bounds a wait for one node's greeting. Its answer, which may need a commit, has answerFactor times that.
	patience time.Duration
	// ready, unless it is nil, has connections that were made ahead of need, by address. Each is used once.
	ready map[string]*group.Stream
}

const answerFactor = 2

var errAnotherGroup = errors.New("a node of another group answers there")

// open makes a request of one node, which must be in a certain group unless that is 0. The stream ends with ctx.
func (c caller) open(ctx context.Context, id uint64, address string, r request) (s *group.Stream, a answer, err error) {
	if s = c.ready[address]; s != nil {
		delete(c.ready, address)
	} else if s, err = c.peers.Open(ctx, address, c.patience); err != nil {
		return nil, a, err
	}
	switch s.SetPatience(answerFactor * c.patience); {
	case s.Group == 0:
		err = errors.New("the node has not found its group yet")
	case id != 0 && s.Group != id:
		err = errAnotherGroup
	default:
		if err = s.SendJSON(r); err == nil {
			err = s.ReceiveJSON(&a)
		}
	}
	if err != nil {
		_ = s.Close()
		return nil, a, fmt.Errorf("%s: %w", address, err)
	}
	return s, a, nil
}

// tryOnce asks each address until the request is done or refused, and goes first to any leader that it hears of.
// It returns the addresses with those that it has learned, and with any that were of no use last.
func (c caller) tryOnce(ctx context.Context, id uint64, addresses []string, r request) (*group.Stream, answer, []string, error) {
	var tried []string
	err := errors.New("none of its nodes is known")
	for rest := addresses; len(rest) > 0 && ctx.Err() == nil; {
		address := rest[0]
		if rest = rest[1:]; slices.Contains(tried, address) {
			continue
		}
		s, a, failure := c.open(ctx, id, address, r)
		if failure == nil && a.Done {
			return s, a, distinct([]string{address}, rest, tried), nil
		}
		if tried = append(tried, address); failure != nil {
			if !errors.Is(err, errNoLeader) {
				err = failure
			}
			continue
		}
		if _ = s.Close(); a.Refusal != "" {
			return nil, a, addresses, a.Refusal
		}
		rest, err = distinct(addressesOf(a.Status), rest), errNoLeader
	}
	return nil, answer{}, distinct(tried, addresses), errors.Join(err, ctx.Err())
}

var errNoLeader = errors.New("it has no leader that can be reached and can write")

// ask is tryOnce for a request that has nothing but its answer.
func (c caller) ask(ctx context.Context, id uint64, addresses []string, r request) (answer, []string, error) {
	s, a, addresses, err := c.tryOnce(ctx, id, addresses, r)
	if err == nil {
		_ = s.Close()
	}
	return a, addresses, err
}

// demand repeats a request until it is done or refused. After any other error it may or may not have been done.
func (c caller) demand(ctx context.Context, id uint64, addresses []string, r request) (answer, error) {
	var last error
	for {
		a, known, err := c.ask(ctx, id, addresses, r)
		if err == nil || isRefusal(err) {
			return a, err
		}
		if addresses = known; last == nil || ctx.Err() == nil {
			last = err
		}
		if !sleep.For(ctx, askInterval) {
			return a, last
		}
	}
}

func isRefusal(err error) bool {
	_, is := errors.AsType[refusal](err)
	return is
}

// addressesOf returns a group's addresses, with the leader's first.
func addressesOf(s group.Status) (addresses []string) {
	for _, m := range s.Members {
		if addresses = append(addresses, m.Address); m.ID == s.Leader {
			addresses[0], addresses[len(addresses)-1] = m.Address, addresses[0]
		}
	}
	return addresses
}

func distinct(lists ...[]string) (all []string) {
	for _, address := range slices.Concat(lists...) {
		if !slices.Contains(all, address) {
			all = append(all, address)
		}
	}
	return all
}
