package conformance

import (
	"bufio"
	"bytes"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/cli"
	"github.com/sorreldb/sorrel/internal/client"
	"github.com/sorreldb/sorrel/internal/resp"
	"github.com/sorreldb/sorrel/internal/testkit"
)

type recordedExchange struct {
	command words
	reply   string
}

// recordedExchanges returns what can be typed at a client that then prints one reply.
func recordedExchanges(t *testing.T, p protocol) (all []recordedExchange) {
	seen := map[[2]string]bool{} // how a reply is printed depends only on it and on its command
	eachScript(t, "testdata", func(t *testing.T, _ string, s *script) {
		for _, c := range s.cases {
			for _, line := range c.lines {
				reply, err := parseNotation(line.replies[p])
				if err != nil {
					t.Fatal(err)
				}
				name := line.command.name()
				special := strings.Contains(name, "subscribe") || slices.Contains([]string{"quit", "monitor", "shutdown", "hello", "reset"}, name)
				// redis-cli ends at a big number.
				kind := [2]string{name, reply.Raw}
				if !special && !seen[kind] && reply.Type != '(' && !strings.Contains(reply.Raw, "\r\n(") {
					seen[kind] = true
					all = append(all, recordedExchange{line.command, reply.Raw})
				}
			}
		}
	})
	return all
}

// serveRecording answers one client with the recorded replies, so that nothing depends on time or chance.
func serveRecording(t *testing.T, script []recordedExchange) (port string) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		conn, err := l.Accept()
		if _ = l.Close(); err != nil {
			return
		}
		defer conn.Close()
		requests := client.NewReader(bufio.NewReader(conn), client.DefaultLimits())
		for request, err := requests.Read(); err == nil; request, err = requests.Read() {
			reply := "-ERR not in the recording\r\n"
			if w := words(request.Strings()); len(script) > 0 && slices.Equal(w, script[0].command) {
				reply, script = script[0].reply, script[1:]
			} else if w.name() == "hello" {
				reply = "%0\r\n"
			} else if w.name() == "command" {
				reply = "*0\r\n"
			}
			_, _ = conn.Write([]byte(reply)) // the next read fails too
		}
	}()
	_, port, _ = net.SplitHostPort(l.Addr().String())
	return port
}

func TestCLIPrintsAsRedisCLIDoes(t *testing.T) {
	redisCLI := testkit.Program(t, "redis-cli")
	for p, flag := range map[protocol]string{resp2: "-2", resp3: "-3"} {
		script := recordedExchanges(t, p)
		var input []byte
		for _, x := range script {
			for _, word := range x.command {
				input = append(resp.AppendQuoted(input, word), ' ')
			}
			input = append(input, '\n')
		}
		for _, style := range []string{"--no-raw", "--raw", "--csv", "--json"} {
			theirs := exec.CommandContext(t.Context(), redisCLI, "-p", serveRecording(t, script), flag, style)
			theirs.Stdin, theirs.Stderr = bytes.NewReader(input), os.Stderr
			want, err := theirs.Output()
			if err != nil || bytes.Contains(want, []byte("not in the recording")) {
				t.Fatalf("redis-cli %s %s lost its place: %v", flag, style, err)
			}
			var got bytes.Buffer
			cli.Run(t.Context(), []string{"-p", serveRecording(t, script), flag, style}, cli.Streams{In: bytes.NewReader(input), Out: &got, Err: &got})
			same := 0
			for same < min(len(want), got.Len()) && want[same] == got.Bytes()[same] {
				same++
			}
			if t.Logf("%s %s: %d commands", flag, style, len(script)); !bytes.Equal(got.Bytes(), want) {
				t.Errorf("%s %s: after %q\nSorrel: %.100q\nRedis:  %.100q", flag, style, want[max(same-100, 0):same], got.Bytes()[same:], want[same:])
			}
		}
	}
}
