package command

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/resp"
)

// maxGateTries is how often a command tries to slip through the gate between those that run alone.
const maxGateTries = 3

// unpackedArgBytes is what running a request may take for each argument, which can be 6 bytes as it arrives.
const unpackedArgBytes = 256

// RunOffLoop runs one whole request, waiting as long as that takes. retry is what Run returned for it, or nil
// if it was too large to try. It returns what Run does, but never a Retry; or a resp.ProtocolError.
func (in *Instance) RunOffLoop(client *Client, reply *resp.Writer, request []byte, retry *engine.Retry) error {
	if count := resp.CountOf(request); count > maxLoopArgs {
		bytes := int64(count * unpackedArgBytes)
		defer in.clientMemory.unpacking.Add(-bytes)
		if in.clientMemory.unpacking.Add(bytes) > int64(in.engine.Headroom()) {
			in.logger.Warn("Closed a client whose request has more arguments than there is memory for", "addr", client.Addr, "arguments", count)
			return ErrHangUp
		}
	}
	args, err := resp.Parse(request, nil)
	if err != nil {
		return err
	}
	return in.RunArgsOffLoop(context.Background(), client, reply, args, retry)
}

// RunArgsOffLoop is RunOffLoop for a request that needs no parsing. If ctx ends during CLIENT PAUSE, it returns that error.
func (in *Instance) RunArgsOffLoop(ctx context.Context, client *Client, reply *resp.Writer, args [][]byte, retry *engine.Retry) error {
	if retry == nil {
		retry = &engine.Retry{Mode: engine.Long}
	}
	defer in.endAttempts(client)
	for need, tries := *retry, 0; ; tries++ {
		if retry == &in.pause.retry && !in.pause.await(ctx, client) {
			return cmp.Or(ctx.Err(), ErrHangUp)
		}
		if retry.Wait(); client.special&behind != 0 && !retry.Parked {
			client.awaitCouriers(&reply.Buf)
		}
		need.Mode, need.WriteAll = max(need.Mode, retry.Mode), need.WriteAll || retry.WriteAll
		need.Remote = need.Remote || retry.Remote
		attempt := need
		release, admitted := in.awaitTurn(need, retry, tries)
		if !admitted {
			attempt.Mode, release = engine.Short, func() {} // to be refused
		}
		x := in.Borrow()
		err := x.attempt(client, reply, args, attempt)
		in.Return(x)
		release()
		var again bool
		if retry, again = errors.AsType[*engine.Retry](err); !again {
			return err
		}
	}
}

// endAttempts drops what a command has kept between its attempts. The last may have ended before it came to use that.
func (in *Instance) endAttempts(client *Client) {
	client.errand = nil
	in.releaseTarget(client)
}

// awaitTurn waits until an attempt may begin, after some that ended in last.
func (in *Instance) awaitTurn(need engine.Retry, last *engine.Retry, tries int) (release func(), ok bool) {
	switch {
	case last.Parked:
		need.Mode = engine.Short // it has been admitted
	case need.Remote:
		return in.engine.AdmitRemote()
	case last.GateClosed && tries >= maxGateTries:
		need.Mode = max(need.Mode, engine.Long) // a place in the queue, so that scripts cannot keep it out for ever
	}
	return in.engine.AdmitUnlessStuck(need.Mode)
}

func (x *Executor) attempt(client *Client, reply *resp.Writer, args [][]byte, need engine.Retry) (err error) {
	x.queue(client.DB, append(x.args, args...), 0, math.MaxInt)
	for i := range x.keys {
		x.keys[i].Write = x.keys[i].Write || need.WriteAll
	}
	x.Start()
	reply.Budget = x
	defer x.Finish()
	x.call.Client, x.call.Reply, x.call.offLoop, x.call.remote, reply.RESP3 = client, reply, true, need.Remote, client.RESP3
	x.mode, x.charged, x.replyStart = need.Mode, 0, reply.Mark()
	if err = x.run(0); client.special&concernsReply != 0 {
		x.call.settleReply(err)
	}
	return err
}
