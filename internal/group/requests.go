package group

import (
	"context"
	"errors"
	"fmt"
)

// request is what an operator or a new node asks. With no Do, it asks only for the status.
type request struct {
	Do     string `json:"do,omitempty"`
	Group  uint64 `json:"group,omitempty"`
	From   uint64 `json:"from,omitempty"`
	Member Member `json:"member"`
}

const doAdmit, doRemove, doHandOver = "admit", "remove", "handover"

// answer has neither Done nor a Refusal if the request is to be made again, to the leader.
type answer struct {
	Status  Status `json:"status"`
	Done    bool   `json:"done,omitempty"`
	Refusal string `json:"refusal,omitempty"`
}

func (n *Node) serveRequest(w *wire) {
	var r request
	if w.receiveJSON(&r) != nil {
		return
	}
	err := errNotYet
	if r.Do != "" && n.view().leader == n.id {
		err = n.carryOut(r)
	}
	a := answer{Status: n.GroupStatus(), Done: err == nil}
	if err != nil && !errors.Is(err, errNotYet) {
		a.Refusal = err.Error()
	}
	_ = w.send(toJSON(a)) // the other end asks again
}

func (n *Node) carryOut(r request) error {
	m, listed := n.view().roster.member(r.Member.ID)
	var change func(*loop) error
	switch {
	case r.Do == doHandOver:
		return n.handOverOnRequest(r.From, r.Member.ID)
	case r.Do == doAdmit && r.Group == n.dir.current().Group:
		change = func(l *loop) error { return l.admit(r.Member) }
	case r.Do == doRemove && !listed:
		return nil
	case r.Do == doRemove:
		change = func(l *loop) error { return l.expel(m) }
	default:
		return fmt.Errorf("this node does not know how to %q, or is in another group", r.Do)
	}
	err := errNotYet
	n.inLoop(func(l *loop) {
		if l.leads() {
			err = change(l)
		}
	})
	return err
}

// handOverOnRequest is done only once the new leader takes writes.
func (n *Node) handOverOnRequest(from, to uint64) error {
	v := n.view()
	switch m, listed := v.roster.member(to); {
	case v.reign == nil:
		return errNotYet
	case to == n.id || to == 0 && from != n.id:
		return nil
	case to != 0 && (!listed || m.Learner || !n.transport.reaches(to)):
		return errors.New("that node is not a voter that can be reached")
	}
	ctx, cancel := context.WithTimeout(n.ctx, min(stopTimeouts*n.electionTimeout, wirePatience/2))
	defer cancel()
	if err := n.handOver(ctx, to); err != nil {
		return err
	}
	return errNotYet
}
