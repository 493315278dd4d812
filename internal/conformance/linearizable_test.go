package conformance

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// Many short histories find as much as one long one, and check far faster.
const (
	rounds         = 60
	clientCount    = 6
	callsPerClient = 25

	// A value this large is handled off the loop, with its key marked busy.
	largeBytes = 1 << 20
	labelBytes = 16
)

func TestLinearizable(t *testing.T) {
	eachDriver(t, func(t *testing.T, _, addr string) {
		clients := make([]*testkit.Client, clientCount)
		for id := range clients {
			clients[id] = testkit.Dial(t, addr)
			clients[id].Do("SELECT", strconv.Itoa(databaseOf(id)))
		}
		for round := range uint64(rounds) {
			clients[0].Do("FLUSHALL")
			history := concurrentHistory(t, clients, *firstSeed+round)
			if t.Failed() {
				return
			}
			if !porcupine.CheckOperations(model, history) {
				t.Fatalf("seed %d: this history is not linearizable:\n%s", *firstSeed+round, describeHistory(history))
			}
		}
	})
}

// databaseOf puts most clients in one database, where they collide.
func databaseOf(client int) int { return client / (clientCount - 2) }

func concurrentHistory(t *testing.T, clients []*testkit.Client, seed uint64) []porcupine.Operation {
	var (
		wg        sync.WaitGroup
		clock     atomic.Int64
		histories = make([][]porcupine.Operation, len(clients))
	)
	for id, client := range clients {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(id)))
			for n := range callsPerClient {
				c := randomCall(random, databaseOf(id), id*callsPerClient+n, seed%3 == 0)
				client.Send(expandLabels(c.command)...)
				called := clock.Add(1)
				err := client.TryFlush()
				var reply testkit.Reply
				if err == nil {
					reply, err = client.TryReceive()
				}
				returned := clock.Add(1)
				if err != nil {
					t.Errorf("seed %d: %v: %v", seed, c.command, err)
					return
				}
				histories[id] = append(histories[id], porcupine.Operation{
					ClientId: id, Input: c, Call: called, Output: withLabels(reply).String(), Return: returned,
				})
			}
		})
	}
	wg.Wait()
	return slices.Concat(histories...)
}

// randomCall writes values that serial makes unique.
func randomCall(random *rand.Rand, db, serial int, someLarge bool) call {
	keys := strings.Split(modelKeys, "")
	random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	a, b, c := keys[0], keys[1], keys[2]
	value := strconv.Itoa((serial + 1) * 1000)
	if someLarge && random.IntN(3) == 0 {
		value = fmt.Sprintf("large%0*d", labelBytes-len("large"), serial)
	}
	choices := []words{
		{"MSET", a, value, b, value}, {"MSET", a, value, b, value}, {"MSET", a, value, b, value, c, value},
		{"MSETNX", a, value, b, value},
		append(words{"MGET"}, keys...), append(words{"MGET"}, keys...), {"MGET", a, b},
		{"RENAME", a, b}, {"RENAME", a, b},
		{"COPY", a, b, "DB", strconv.Itoa(db), "REPLACE"}, {"COPY", a, b, "DB", strconv.Itoa(random.IntN(2))},
		{"MOVE", a, strconv.Itoa(1 - db)},
		{"DEL", a, b}, {"EXISTS", a, b, c}, {"INCR", a}, {"INCR", a}, {"DBSIZE"},
		[]words{{"SWAPDB", "0", "1"}, {"SWAPDB", "1", "0"}, {"FLUSHDB"}, {"FLUSHDB", "ASYNC"}}[random.IntN(4)],
	}
	return call{db, choices[random.IntN(len(choices))]}
}

// A large value is its label repeated, so that a mixture of two shows.
func expandLabels(command words) words {
	expanded := slices.Clone(command)
	for i, word := range expanded {
		if len(word) == labelBytes {
			expanded[i] = strings.Repeat(word, largeBytes/labelBytes)
		}
	}
	return expanded
}

func withLabels(r testkit.Reply) testkit.Reply {
	for i, item := range r.Items {
		if text := item.Text; len(text) == largeBytes && text[labelBytes:] == text[:largeBytes-labelBytes] {
			r.Items[i].Text = strings.Clone(text[:labelBytes])
		} else if len(text) >= labelBytes {
			r.Items[i].Text = fmt.Sprintf("damaged: %d bytes from %.16q", len(text), text)
		}
	}
	return r
}

func describeHistory(history []porcupine.Operation) string {
	slices.SortFunc(history, func(a, b porcupine.Operation) int { return cmp.Compare(a.Call, b.Call) })
	var b strings.Builder
	for _, op := range history {
		c := op.Input.(call)
		fmt.Fprintf(&b, "%3d-%3d client %d, database %d: %v: %v\n", op.Call, op.Return, op.ClientId, c.db, c.command, op.Output)
	}
	return b.String()
}
