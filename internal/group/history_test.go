package group

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/group/grouptest"
)

const (
	historyClients = 6
	keysAtOnce     = 2
	writesPerKey   = 50
)

// history is clients that find the leader as Sentinel's do, and all that they have seen.
type history struct {
	*grouptest.History
	world    world
	patience time.Duration
}

func (h *history) open(address string) *grouptest.Session {
	conn, err := h.world.dial(address)
	if err != nil {
		return nil
	}
	return grouptest.NewSession(conn, address, h.patience)
}

func role(s *grouptest.Session) string {
	if reply, _ := s.Do([]string{"ROLE"}); len(reply.Items) > 0 {
		return reply.Items[0].Text
	}
	return ""
}

// findLeader asks one Sentinel, and checks the role of the server that it names. It returns nil if that fails.
func (h *history) findLeader() *grouptest.Session {
	_, sentinels := h.world.addresses()
	s := h.open(sentinels[rand.IntN(len(sentinels))])
	if s == nil {
		return nil
	}
	named, _ := s.Do([]string{"SENTINEL", "GET-MASTER-ADDR-BY-NAME", "mymaster"})
	if _ = s.Close(); len(named.Items) != 2 {
		return nil
	}
	if s = h.open(strings.Join(named.Strings(), ":")); s == nil {
		return nil
	}
	if role(s) != "master" {
		_ = s.Close()
		return nil
	}
	return s
}

func (h *history) runClient(id int, random *rand.Rand, pause time.Duration, stop *atomic.Bool) {
	var s *grouptest.Session
	for serial := 0; !stop.Load(); serial++ {
		if time.Sleep(pause); s == nil {
			if s = h.findLeader(); s == nil {
				time.Sleep(20 * time.Millisecond)
			}
			continue
		}
		op := grouptest.Operation{Keys: []string{fmt.Sprint("k", h.Acknowledged()/(keysAtOnce*writesPerKey), ".", random.IntN(keysAtOnce))}}
		if id > 0 && random.IntN(3) > 0 { // the first only reads, so nothing but the server makes it leave a deposed leader
			op.Word = fmt.Sprint("<", id, ".", serial, ">")
		}
		if _, answered := h.Perform(s, op, random.IntN(grouptest.Forms)); !answered {
			_ = s.Close()
			s = nil
		}
	}
	if s != nil {
		_ = s.Close()
	}
}

// judge reads each key once more, when the clients have stopped.
func (h *history) judge(t *testing.T) grouptest.Verdict {
	var s *grouptest.Session
	v := h.Judge(t, func(op grouptest.Operation) bool {
		if s != nil {
			if _, answered := h.Perform(s, op, 0); answered {
				return true
			}
			_ = s.Close()
		}
		s = h.findLeader()
		return false
	})
	if s != nil {
		_ = s.Close()
	}
	return v
}
