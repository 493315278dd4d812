package conformance

import (
	"fmt"
	"strings"
)

// A script is a file of cases. Each starts on a new connection to an empty
// server. Transcripts also hold replies, in the notation of testkit.Reply,
// with RESP3's only where it differs:
//
//	## name
//	# A comment.
//	GET absent
//	  $nil
//	  resp3 nil
type script struct {
	cases   []*scriptCase
	trailer string // comments after the last command
}

type scriptCase struct {
	name  string
	lines []*scriptLine
}

type scriptLine struct {
	number  int
	text    string // as written, with the comments and heading before it
	command words
	replies map[protocol]string
}

const (
	replyIndent = "  "
	resp3Prefix = "resp3 "
)

func parseScript(text string) (*script, error) {
	var (
		s       script
		current *scriptCase
		last    *scriptLine
		number  int
	)
	for raw := range strings.Lines(text) {
		number++
		line := strings.TrimRight(raw, "\r\n")
		if reply, ok := strings.CutPrefix(line, replyIndent); ok && last != nil {
			if reply, ok = strings.CutPrefix(reply, resp3Prefix); !ok {
				last.replies[resp2] = reply
			}
			last.replies[resp3] = reply
			continue
		}
		s.trailer += line + "\n"
		if name, ok := strings.CutPrefix(line, "## "); ok {
			current, last = &scriptCase{name: name}, nil
			s.cases = append(s.cases, current)
		}
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		if current == nil {
			return nil, fmt.Errorf("line %d: a command comes before the first \"## name\"", number)
		}
		command, err := splitLine(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		last = &scriptLine{number, s.trailer, command, map[protocol]string{}}
		current.lines = append(current.lines, last)
		s.trailer = ""
	}
	return &s, nil
}

// String is the inverse of parseScript.
func (s *script) String() string {
	var b strings.Builder
	for _, c := range s.cases {
		for _, line := range c.lines {
			b.WriteString(line.text)
			if reply := line.replies[resp2]; reply != "" {
				b.WriteString(replyIndent + reply + "\n")
			}
			if reply := line.replies[resp3]; reply != line.replies[resp2] {
				b.WriteString(replyIndent + resp3Prefix + reply + "\n")
			}
		}
	}
	return b.String() + s.trailer
}

func (c *scriptCase) commands() []words {
	commands := make([]words, len(c.lines))
	for i, line := range c.lines {
		commands[i] = line.command
	}
	return commands
}
