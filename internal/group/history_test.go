package group

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// The load appends unique words to strings, and reads them. A string's last value thus shows which writes took effect,
// even of those whose clients never heard, and that keeps the search for an order small.
const (
	historyClients = 6
	keysAtOnce     = 2
	writesPerKey   = 50
)

// operation appends a word to a key, or reads the key if there is none.
type operation struct{ key, word string }

// outcome is a read's value, or the length after a write, which is 0 if it is not known.
type outcome struct {
	value  string
	length int64
}

var appendModel = porcupine.Model{
	Init: func() any { return "" },
	Step: func(state, input, output any) (bool, any) {
		value, op, out := state.(string), input.(operation), output.(outcome)
		if op.word == "" {
			return out.value == value, value
		}
		return out.length == 0 || out.length == int64(len(value+op.word)), value + op.word
	},
}

// history is clients that find the leader as Sentinel's do, and all that they have seen.
type history struct {
	world    world
	began    time.Time
	patience time.Duration
	acked    atomic.Int64

	mu    sync.Mutex
	byKey map[string][]porcupine.Operation
}

// refused reports whether a reply says that the command was not run.
func refused(r client.Reply) bool {
	return r.IsError() && slices.ContainsFunc([]string{"READONLY", "MASTERDOWN", "LOADING", "EXECABORT"}, func(code string) bool {
		return strings.Contains(r.Text, code)
	})
}

type session struct {
	net.Conn
	talk     *client.Conn
	address  string
	patience time.Duration
}

func (h *history) open(address string) *session {
	conn, err := h.world.dial(address)
	if err != nil {
		return nil
	}
	return &session{conn, client.Over(conn), address, h.patience}
}

// do sends commands together, and returns the last reply.
func (s *session) do(commands ...[]string) (reply client.Reply, err error) {
	_ = s.SetDeadline(time.Now().Add(s.patience))
	for _, command := range commands {
		s.talk.Send(command...)
	}
	err = s.talk.Flush()
	for i := 0; i < len(commands) && err == nil; i++ {
		reply, err = s.talk.Receive()
	}
	return reply, err
}

func (s *session) role() string {
	if reply, _ := s.do([]string{"ROLE"}); len(reply.Items) > 0 {
		return reply.Items[0].Text
	}
	return ""
}

// findLeader asks one Sentinel, and checks the role of the server that it names. It returns nil if that fails.
func (h *history) findLeader() *session {
	_, sentinels := h.world.addresses()
	s := h.open(sentinels[rand.IntN(len(sentinels))])
	if s == nil {
		return nil
	}
	named, _ := s.do([]string{"SENTINEL", "GET-MASTER-ADDR-BY-NAME", "mymaster"})
	if _ = s.Close(); len(named.Items) != 2 {
		return nil
	}
	if s = h.open(strings.Join(named.Strings(), ":")); s == nil {
		return nil
	}
	if s.role() != "master" {
		_ = s.Close()
		return nil
	}
	return s
}

func (h *history) runClient(id int, random *rand.Rand, pause time.Duration, stop *atomic.Bool) {
	var s *session
	for serial := 0; !stop.Load(); serial++ {
		if time.Sleep(pause); s == nil {
			if s = h.findLeader(); s == nil {
				time.Sleep(20 * time.Millisecond)
			}
			continue
		}
		op := operation{key: fmt.Sprint("k", h.acked.Load()/(keysAtOnce*writesPerKey), ".", random.IntN(keysAtOnce))}
		if id > 0 && random.IntN(3) > 0 { // the first only reads, so nothing but the server makes it leave a deposed leader
			op.word = fmt.Sprint("<", id, ".", serial, ">")
		}
		if !h.perform(s, op, random.IntN(3)) {
			_ = s.Close()
			s = nil
		}
	}
	if s != nil {
		_ = s.Close()
	}
}

// perform records an operation, in one of its forms, and reports whether it was answered.
func (h *history) perform(s *session, op operation, form int) bool {
	commands := [][]string{{"APPEND", op.key, op.word}}
	switch {
	case op.word == "":
		commands[0] = []string{"GET", op.key}
	case form == 1:
		commands[0] = []string{"EVAL", "return redis.call('APPEND', KEYS[1], ARGV[1])", "1", op.key, op.word}
	case form == 2:
		commands = [][]string{{"MULTI"}, commands[0], {"EXEC"}}
	}
	record := porcupine.Operation{Input: op, Output: outcome{}, Call: int64(time.Since(h.began)), Return: math.MaxInt64}
	reply, err := s.do(commands...)
	answered := err == nil && !reply.IsError()
	if refused(reply) || !answered && op.word == "" {
		return false
	}
	if len(reply.Items) == 1 {
		reply = reply.Items[0]
	}
	if answered && op.word != "" {
		record.Output, record.Return = outcome{length: reply.Int()}, int64(time.Since(h.began))
		h.acked.Add(1)
	} else if answered {
		record.Output, record.Return = outcome{value: reply.Text}, int64(time.Since(h.began))
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.byKey[op.key] = append(h.byKey[op.key], record)
	return answered
}

// verdict is what a history has come to.
type verdict struct{ operations, acknowledged, lost, keys, notLinearizable, undecided int }

func (v verdict) String() string {
	return fmt.Sprintf("%d operations; %d of %d acknowledged writes lost; of %d keys' histories, %d not linearizable and %d undecided",
		v.operations, v.lost, v.acknowledged, v.keys, v.notLinearizable, v.undecided)
}

// judge reads each key once more, when the clients have stopped.
func (h *history) judge(t *testing.T) (v verdict) {
	var s *session
	for _, key := range slices.Sorted(maps.Keys(h.byKey)) {
		testkit.Eventually(t, "the leader gives "+key, func() bool {
			if s != nil && h.perform(s, operation{key: key}, 0) {
				return true
			} else if s != nil {
				_ = s.Close()
			}
			s = h.findLeader()
			return false
		})
		records := h.byKey[key]
		last := records[len(records)-1].Output.(outcome).value
		records = slices.DeleteFunc(records, func(r porcupine.Operation) bool {
			word := r.Input.(operation).word
			heard, kept := r.Return != math.MaxInt64, strings.Contains(last, word)
			if heard && word != "" {
				v.acknowledged, v.lost = v.acknowledged+1, v.lost+bit(!kept)
			}
			return !heard && !kept
		})
		result := porcupine.CheckOperationsTimeout(appendModel, records, 10*time.Second)
		v.keys, v.operations = v.keys+1, v.operations+len(records)
		v.notLinearizable, v.undecided = v.notLinearizable+bit(result == porcupine.Illegal), v.undecided+bit(result == porcupine.Unknown)
	}
	if s != nil {
		_ = s.Close()
	}
	return v
}
