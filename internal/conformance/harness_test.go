package conformance

import (
	"bytes"
	"io"
	"maps"
	"net"
	"slices"
	"strings"
	"testing"
)

// coveredBy returns the commands of Redis that the rules and pools are meant
// to cover, whether or not Sorrel has them yet.
func coveredBy(t *testing.T, redis string) declarations {
	all := declarationsOf(t, redis)
	for name := range rules {
		if all[name] == nil {
			t.Errorf("there is a rule for %s, which is not a Redis command", name)
		}
	}
	maps.DeleteFunc(all, func(_ string, d *declaration) bool {
		uncovered := []string{"bitmap", "hyperloglog", "geo", "stream"}
		return d.needsRule() != "" || d.name == "restore" || slices.Contains(uncovered, d.group)
	})
	return all
}

// Between two Redis servers, any difference is a fault of the rules. And a
// command that only ever fails is compared in name only.
func TestRedisAgreesWithItself(t *testing.T) {
	redis := startRedis(t)
	all := coveredBy(t, redis)
	succeeded := map[string]bool{"object|freq": true} // needs an LFU policy
	differences := generate(t, redis, []string{startRedis(t)}, all, *commandCount, func(x *exchange) {
		if name, _ := all.lacks(x.command); !x.want.IsError() {
			succeeded[name] = true
		}
	})
	for _, d := range differences {
		t.Error(d.report)
	}
	for _, d := range all.sorted() {
		if *commandCount >= 10*episodeCommands && !succeeded[d.name] && rules[d.name].rarity < 10 {
			t.Errorf("%s never succeeded", d.name)
		}
	}
}

func TestGeneratorFindsPlantedFaults(t *testing.T) {
	redis, other := startRedis(t), startRedis(t)
	all := coveredBy(t, redis)
	for _, fault := range []struct{ name, from, to, reported string }{
		{"wrong reply", "\r\nSTRLEN\r\n", "\r\nEXISTS\r\n", "STRLEN"},
		{"wrong effect behind a right reply", "\r\nRPUSHX\r\n", "\r\nLPUSHX\r\n", "list:"},
		{"wrong deadline", "\r\n4102444800499\r\n", "\r\n4102444800498\r\n", "4102444800498"},
	} {
		t.Run(fault.name, func(t *testing.T) {
			differences := generate(t, redis, []string{rewritingProxy(t, other, fault.from, fault.to)}, all, 3*episodeCommands, nil)
			if !slices.ContainsFunc(differences, func(d difference) bool { return strings.Contains(d.report, fault.reported) }) {
				t.Errorf("no report mentions %q among %v", fault.reported, differences)
			}
		})
	}
}

// rewritingProxy stands before addr and changes the requests that pass.
func rewritingProxy(t *testing.T, addr, from, to string) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	go func() {
		for {
			client, err := l.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", addr)
			if err != nil {
				client.Close()
				continue
			}
			relay := func(dst io.Writer, src io.Reader) {
				_, _ = io.Copy(dst, src) // ends when either side closes
				client.Close()
				server.Close()
			}
			go relay(client, server)
			go relay(rewriter{server, []byte(from), []byte(to)}, client)
		}
	}()
	return l.Addr().String()
}

type rewriter struct {
	io.Writer
	from, to []byte // of equal length
}

func (r rewriter) Write(p []byte) (int, error) {
	return r.Writer.Write(bytes.ReplaceAll(p, r.from, r.to))
}
