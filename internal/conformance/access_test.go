package conformance

import (
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// shortestRequest returns a request for a command. Its keys are all "allowed", except that of the argument
// forbidden, which it has even if that is optional.
func shortestRequest(d *declaration, forbidden *argument) words {
	w := appendShortest(strings.Split(d.name, "|"), d.arguments, forbidden)
	for len(w) < -d.arity { // DEBUG declares no syntax
		w = append(w, "1")
	}
	if d.name == "migrate" && w.has("KEYS") {
		w[3] = "" // the two ways to name keys exclude each other
	}
	return w
}

func appendShortest(w words, arguments []argument, forbidden *argument) words {
	for i := range arguments {
		a := &arguments[i]
		if a.optional && !slices.Contains(keyArguments(arguments[i:i+1]), forbidden) {
			continue
		}
		w = appendArgument(w, a, forbidden)
	}
	return w
}

func appendArgument(w words, a, forbidden *argument) words {
	if a.token != "" {
		w = append(w, a.token)
	}
	switch {
	case a == forbidden:
		return append(w, "forbidden")
	case a.kind == "key":
		return append(w, "allowed")
	case a.kind == "block":
		return appendShortest(w, a.children, forbidden)
	case a.kind == "oneof":
		choice := 0
		for i := range a.children {
			if slices.Contains(keyArguments(a.children[i:i+1]), forbidden) {
				choice = i
			}
		}
		return appendArgument(w, &a.children[choice], forbidden)
	case a.kind == "pure-token":
		return w
	}
	return append(w, "1")
}

func keyArguments(arguments []argument) (keys []*argument) {
	for i := range arguments {
		if arguments[i].kind == "key" {
			keys = append(keys, &arguments[i])
		}
		keys = append(keys, keyArguments(arguments[i].children)...)
	}
	return keys
}

// The keys come from each command's syntax, which is declared apart from the key specs that the check goes by.
func TestEveryCommandIsGuarded(t *testing.T) {
	addr := startSubject(t, "auto")
	all, admin := declarationsOf(t, addr), testkit.Dial(t, addr)
	admin.Do("CONFIG", "SET", "requirepass", "secret")
	admin.Do("ACL", "SETUSER", "u", "on", "nopass", "~allowed", "&*")
	stranger, user := testkit.Dial(t, addr), testkit.Dial(t, addr)
	user.Do("AUTH", "u", "any")
	refused := func(c *testkit.Client, w words, want string) {
		if slices.Contains([]string{"migrate", "replicaof", "slaveof"}, w.name()) { // should it run after all, it must reach only this server
			w[1], w[2], _ = net.SplitHostPort(addr)
		}
		if got := c.Do(w...); !got.IsError() || !strings.Contains(got.Text, want) {
			t.Fatalf("%v gave %v, not %s", w, got, want)
		}
	}
	var open []string
	keys := 0
	for _, d := range all.sorted() {
		if slices.Contains(d.flags, "no_auth") {
			open = append(open, d.name)
			continue
		}
		if d.container && d.arity < -1 {
			continue
		}
		refused(stranger, shortestRequest(d, nil), "NOAUTH")
		admin.Do("ACL", "SETUSER", "u", "+@all", "-"+d.name)
		refused(user, shortestRequest(d, nil), "NOPERM User u has no permissions to run the '"+d.name+"' command")
		admin.Do("ACL", "SETUSER", "u", "+@all")
		for _, key := range keyArguments(d.arguments) {
			refused(user, shortestRequest(d, key), "NOPERM No permissions to access a key")
			keys++
		}
	}
	if !slices.Equal(open, []string{"auth", "hello", "quit", "reset"}) || keys < 200 {
		t.Errorf("%v need no login, and %d keys were tried", open, keys)
	}
}

func TestRandomRulesMeanWhatTheyDoInRedis(t *testing.T) {
	addr, oracleAddr := startSubject(t, "auto"), startRedis(t)
	subject, oracle := testkit.Dial(t, addr), testkit.Dial(t, oracleAddr)
	var requests []words
	rules := strings.Fields("on off nopass resetpass >a >b <a reset allkeys resetkeys resetkeys allchannels resetchannels +@all +@all " +
		"nocommands clearselectors ~allowed %R~allowed %W~allowed ~forb* %R~forb?dden %W~*n %R~* &1 &[0-9] &2 +select|1 +get|ALLOWED " +
		"-config +config -client +client (+@all,%R~*) (+@write,~allowed,%W~f*) (+@pubsub,&1)")
	categories := oracle.Do("ACL", "CAT").Strings()
	known := declarationsOf(t, oracleAddr)
	var names []string
	for _, d := range declarationsOf(t, addr).sorted() {
		if known[d.name] == nil {
			continue
		}
		names, requests = append(names, d.name), append(requests, shortestRequest(d, nil))
		for _, key := range keyArguments(d.arguments) {
			requests = append(requests, shortestRequest(d, key))
		}
	}
	requests = append(requests, words{"SET", "allowed", "1", "GET"}, words{"BITFIELD", "allowed", "GET", "u8", "0"}, words{"PSUBSCRIBE", "[0-9]"})
	compare := func(batch []words) {
		for _, c := range []*testkit.Client{subject, oracle} {
			for _, w := range batch {
				c.Send(w...)
			}
			c.Flush()
		}
		for _, w := range batch {
			if got, want := subject.Receive(), oracle.Receive(); got.Raw != want.Raw {
				t.Fatalf("%v gave %v, and in Redis %v, for %v", w, got, want, testkit.Dial(t, oracleAddr).Do("ACL", "LIST"))
			}
		}
	}
	random := rand.New(rand.NewPCG(*firstSeed, 7))
	for range 150 {
		change := words{"ACL", "SETUSER", "u"}
		for range 1 + random.IntN(4) {
			switch sign := []string{"+", "-"}[random.IntN(2)]; random.IntN(5) {
			case 0:
				change = append(change, sign+names[random.IntN(len(names))])
			case 1:
				change = append(change, sign+"@"+categories[random.IntN(len(categories))])
			default:
				change = append(change, strings.Split(rules[random.IntN(len(rules))], ",")...)
			}
		}
		batch := []words{change, {"ACL", "GETUSER", "u"}, {"ACL", "LIST"}}
		for _, w := range requests {
			batch = append(batch, append(words{"ACL", "DRYRUN", "u"}, w...))
		}
		compare(batch)
	}
}
