package conformance

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"
)

// The sequential model has two databases and the keys "a" to "d". It holds a
// large value by its label, and "" for an absent key.
const modelKeys = "abcd"

type modelState [2][len(modelKeys)]string

// A call is a command from a client that has selected db.
type call struct {
	db      int
	command words
}

var model = porcupine.Model{
	Init: func() any { return modelState{} },
	Step: func(state, input, output any) (bool, any) {
		next := state.(modelState)
		reply := next.apply(input.(call))
		return reply == output, next
	},
}

// apply runs c, and returns its reply as testkit.Reply.String would show it.
func (s *modelState) apply(c call) string {
	const ok, no, yes, noSuchKey = "+OK", ":0", ":1", "-ERR no such key"
	args := c.command[1:]
	here := func(key string) *string { return &s[c.db][strings.Index(modelKeys, key)] }
	count := func(keys []string, stride int) (n int) {
		for i := 0; i < len(keys); i += stride {
			if *here(keys[i]) != "" {
				n++
			}
		}
		return n
	}
	switch name := c.command.name(); name {
	case "mset", "msetnx":
		if name == "msetnx" && count(args, 2) > 0 {
			return no
		}
		for i := 0; i < len(args); i += 2 {
			*here(args[i]) = args[i+1]
		}
		return map[string]string{"mset": ok, "msetnx": yes}[name]
	case "mget":
		values := make([]string, len(args))
		for i, key := range args {
			values[i] = strings.Replace(strconv.Quote(*here(key)), `""`, "$nil", 1)
		}
		return fmt.Sprint(values)
	case "exists", "del":
		n := count(args, 1)
		for i := 0; name == "del" && i < len(args); i++ {
			*here(args[i]) = ""
		}
		return fmt.Sprint(":", n)
	case "dbsize":
		return fmt.Sprint(":", count(strings.Split(modelKeys, ""), 1))
	case "rename":
		if *here(args[0]) == "" {
			return noSuchKey
		}
		*here(args[1]), *here(args[0]) = *here(args[0]), ""
	case "copy", "move": // COPY a b DB n [REPLACE], MOVE a n
		from, key, db := here(args[0]), args[0], args[1]
		if name == "copy" {
			key, db = args[1], args[3]
		}
		to := &s[db[0]-'0'][strings.Index(modelKeys, key)]
		if *from == "" || *to != "" && !c.command.has("REPLACE") {
			return no
		}
		if *to = *from; name == "move" {
			*from = ""
		}
		return yes
	case "incr":
		n, err := strconv.Atoi("0" + *here(args[0]))
		if err != nil {
			return "-ERR value is not an integer or out of range"
		}
		*here(args[0]) = strconv.Itoa(n + 1)
		return fmt.Sprint(":", n+1)
	case "swapdb":
		s[0], s[1] = s[1], s[0]
	case "flushdb":
		clear(s[c.db][:])
	}
	return ok
}

func TestModelRejectsATornWrite(t *testing.T) {
	for read, want := range map[string]bool{`[$nil $nil]`: true, `["1" "2"]`: true, `["1" $nil]`: false} {
		history := []porcupine.Operation{
			{Input: call{0, words{"MSET", "a", "1", "b", "2"}}, Output: "+OK", Call: 1, Return: 4},
			{Input: call{0, words{"MGET", "a", "b"}}, Output: read, Call: 2, Return: 3},
		}
		if got := porcupine.CheckOperations(model, history); got != want {
			t.Errorf("reading %s during the write: linearizable = %v", read, got)
		}
	}
}
