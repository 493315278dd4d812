package grouptest

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// Operation appends a unique word to some strings, or reads them if there is none. A string's last value thus shows which
// writes took effect, even of those whose clients never heard, and that keeps the search for an order small.
// Keys that are named together are always written together, so they are one register, and must be seen to be equal.
type Operation struct {
	Keys []string
	Word string
}

// Forms is how many ways there are to send an Operation.
const Forms = 3

func (op Operation) commands(form int) (commands [][]string) {
	if op.Word == "" && form == 1 {
		return [][]string{append([]string{"MGET"}, op.Keys...)}
	}
	if form == 1 {
		const script = "local r = {} for i, key in ipairs(KEYS) do r[i] = redis.call('APPEND', key, ARGV[1]) end return r"
		return [][]string{slices.Concat([]string{"EVAL", script, strconv.Itoa(len(op.Keys))}, op.Keys, []string{op.Word})}
	}
	for _, key := range op.Keys {
		if op.Word == "" {
			commands = append(commands, []string{"GET", key})
		} else {
			commands = append(commands, []string{"APPEND", key, op.Word})
		}
	}
	if form == 0 && len(commands) == 1 {
		return commands
	}
	return slices.Concat([][]string{{"MULTI"}}, commands, [][]string{{"EXEC"}})
}

// outcome is a read's value, or the length after a write, which is 0 if it is not known.
type outcome struct {
	value  string
	length int64
	// torn means that the keys differed.
	torn bool
}

func outcomeOf(op Operation, reply client.Reply) (out outcome) {
	if items := reply.Items; len(items) > 0 {
		reply, out.torn = items[0], slices.ContainsFunc(items, func(item client.Reply) bool { return item.String() != items[0].String() })
	}
	if op.Word == "" {
		out.value = reply.Text
	} else {
		out.length = reply.Int()
	}
	return out
}

func appendModel() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return "" },
		Step: func(state, input, output any) (bool, any) {
			value, op, out := state.(string), input.(Operation), output.(outcome)
			if op.Word == "" {
				return !out.torn && out.value == value, value
			}
			return !out.torn && (out.length == 0 || out.length == int64(len(value+op.Word))), value + op.Word
		},
	}
}

// History is all that some clients have seen.
type History struct {
	Began time.Time
	acked atomic.Int64

	mu    sync.Mutex
	byKey map[string][]porcupine.Operation
}

// NewHistory returns an empty one.
func NewHistory() *History {
	return &History{Began: time.Now(), byKey: map[string][]porcupine.Operation{}}
}

// Acknowledged returns how many writes have been.
func (h *History) Acknowledged() int64 { return h.acked.Load() }

// Perform records an operation, in one of its forms, and reports whether it was answered.
func (h *History) Perform(s *Session, op Operation, form int) (_ client.Reply, answered bool) {
	record := porcupine.Operation{Input: op, Output: outcome{}, Call: int64(time.Since(h.Began)), Return: math.MaxInt64}
	reply, err := s.Do(op.commands(form)...)
	if answered = err == nil && !reply.IsError(); Refused(reply) || !answered && op.Word == "" {
		return reply, false
	}
	if answered {
		if record.Output, record.Return = outcomeOf(op, reply), int64(time.Since(h.Began)); op.Word != "" {
			h.acked.Add(1)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.byKey[op.Keys[0]] = append(h.byKey[op.Keys[0]], record)
	return reply, answered
}

// Verdict is what a history has come to.
type Verdict struct {
	Operations, Acknowledged, Lost, Keys, NotLinearizable, Undecided int
	// Existing is the keys that had a value in the end.
	Existing []string
}

func (v Verdict) String() string {
	return fmt.Sprintf("%d operations; %d of %d acknowledged writes lost; of %d keys' histories, %d not linearizable and %d undecided",
		v.Operations, v.Lost, v.Acknowledged, v.Keys, v.NotLinearizable, v.Undecided)
}

// MustBeClean fails a test that has lost anything, or has not been shown to be linearizable.
func (v Verdict) MustBeClean(t testing.TB, seed uint64) {
	t.Helper()
	if v.Lost+v.NotLinearizable+v.Undecided > 0 {
		t.Errorf("with -seed %d: %v", seed, v)
	}
}

// Judge has each key read once more, when the clients have stopped. perform reports whether it was answered.
func (h *History) Judge(t testing.TB, perform func(Operation) bool) (v Verdict) {
	for _, key := range slices.Sorted(maps.Keys(h.byKey)) {
		read := Operation{Keys: h.byKey[key][0].Input.(Operation).Keys}
		testkit.Eventually(t, "a leader gives "+key, func() bool { return perform(read) })
		records := h.byKey[key]
		last := records[len(records)-1].Output.(outcome).value
		if last != "" {
			v.Existing = append(v.Existing, read.Keys...)
		}
		records = slices.DeleteFunc(records, func(r porcupine.Operation) bool {
			word := r.Input.(Operation).Word
			heard, kept := r.Return != math.MaxInt64, strings.Contains(last, word)
			if heard && word != "" {
				if v.Acknowledged++; !kept {
					v.Lost++
				}
			}
			return !heard && !kept
		})
		v.Keys, v.Operations = v.Keys+1, v.Operations+len(records)
		switch porcupine.CheckOperationsTimeout(appendModel(), records, 10*time.Second) {
		case porcupine.Illegal:
			v.NotLinearizable++
		case porcupine.Unknown:
			v.Undecided++
		}
	}
	return v
}
