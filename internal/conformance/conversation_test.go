package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// A conversation is a transcript for several clients, and for what they get without asking. Each line has one client
// pipeline some commands. The lines below it are all that each client has then received, as Redis recorded it:
//
//	## name
//	a: SUBSCRIBE news; PING
//	  a ["subscribe" "news" :1]
//	  a ["pong" ""]
//
// A client whose name ends in 3 speaks RESP3, and @a stands for a client's ID. A line must leave its client
// able to answer PING, which is how the test knows that there is no more to come.
func TestConversations(t *testing.T) {
	for _, path := range textFiles(t, "testdata/conversations") {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if *record {
				if err := os.WriteFile(path, []byte(converse(t, startRedis(t), string(want))), 0o644); err != nil {
					t.Fatal(err)
				}
				return
			}
			servertest.EachDriver(t, func(t *testing.T, driver string) {
				got := strings.Split(converse(t, startSubject(t, driver), string(want)), "\n## ")
				for i, want := range strings.Split(string(want), "\n## ") {
					if got[i] != want {
						t.Errorf("%s: %s", path, firstDifferentLine(want, got[i]))
					}
				}
			})
		})
	}
}

func firstDifferentLine(want, got string) string {
	wantLines, gotLines, i := append(strings.Split(want, "\n"), "(end)"), append(strings.Split(got, "\n"), "(end)"), 0
	for wantLines[i] == gotLines[i] {
		i++
	}
	return fmt.Sprintf("%s, after\n%s\nRedis:  %s\nSorrel: %s", wantLines[0], strings.Join(wantLines[max(i-6, 0):i], "\n"), wantLines[i], gotLines[i])
}

// converse plays a file, and returns it with the server's answers.
func converse(t *testing.T, addr, text string) string {
	var out strings.Builder
	c := conversation{t: t, addr: addr}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, replyIndent) {
			continue
		}
		out.WriteString(line)
		if strings.HasPrefix(line, "## ") {
			c.restart()
		} else if name, commands, ok := strings.Cut(strings.TrimSpace(line), ": "); ok && line[0] != '#' {
			c.say(c.speaker(name), commands, &out)
		}
	}
	return out.String()
}

type conversation struct {
	t        *testing.T
	addr     string
	speakers []*speaker
}

type speaker struct {
	*testkit.Client
	name, id string
}

func (c *conversation) restart() {
	for _, s := range c.speakers {
		s.Send("RESET")
		s.hear()
		s.Close()
	}
	c.speakers = nil
	janitor := dialAlone(c.t, c.addr, resp2)
	janitor.Do("CONFIG", "SET", "notify-keyspace-events", "", "tracking-table-max-keys", "1000000")
	janitor.Close()
}

func (c *conversation) speaker(name string) *speaker {
	if i := slices.IndexFunc(c.speakers, func(s *speaker) bool { return s.name == name }); i >= 0 {
		return c.speakers[i]
	}
	s := &speaker{Client: testkit.Dial(c.t, c.addr), name: name}
	if s.id = s.Do("CLIENT", "ID").Text; strings.HasSuffix(name, "3") {
		s.Do("HELLO", "3")
	}
	c.speakers = append(c.speakers, s)
	return s
}

func (c *conversation) say(s *speaker, commands string, out *strings.Builder) {
	for _, other := range c.speakers {
		commands = strings.ReplaceAll(commands, " @"+other.name, " "+other.id)
	}
	for text := range strings.SplitSeq(commands, "; ") {
		command, err := splitLine(text)
		if err != nil {
			c.t.Fatal(err)
		}
		s.Send(command...)
	}
	// The speaker is heard twice, because Redis broadcasts invalidations after the pipeline.
	for _, listener := range append([]*speaker{s}, c.speakers...) {
		for _, frame := range listener.hear() {
			fmt.Fprintf(out, "%s%s %s\n", replyIndent, listener.name, frame)
		}
	}
}

// varying is the time and address in a monitor's line, and an ID that is redirected to.
var varying = regexp.MustCompile(`^\+\d+\.\d{6} |127\.0\.0\.1:\d+|("redirect":? ):[1-9]\d*`)

// hear returns what comes before the answer to a PING.
func (s *speaker) hear() (frames []string) {
	const marker = "end-of-line"
	for frame := s.Do("PING", marker); frame.Type == '+' || !strings.Contains(frame.Raw, marker); frame = s.Receive() {
		if !strings.Contains(frame.Raw, marker) {
			frames = append(frames, varying.ReplaceAllString(frame.String(), "$1~"))
		}
	}
	return frames
}
