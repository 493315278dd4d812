package resp

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// Timeout is how long a server may stay silent before it is taken for hung.
const Timeout = time.Minute

// A Client is one blocking connection.
type Client struct {
	conn net.Conn
	in   *bufio.Reader
}

// Dial connects to addr.
func Dial(addr netip.AddrPort) (*Client, error) {
	conn, err := net.DialTimeout("tcp", addr.String(), Timeout)
	if err != nil {
		return nil, err
	}
	return &Client{conn: conn, in: bufio.NewReader(conn)}, nil
}

// Close closes the connection.
func (c *Client) Close() {
	_ = c.conn.Close() // every reply of interest has been read
}

// Send writes encoded commands, whose replies are then due within Timeout.
func (c *Client) Send(commands []byte) error {
	if err := c.conn.SetDeadline(time.Now().Add(Timeout)); err != nil {
		return err
	}
	_, err := c.conn.Write(commands)
	return err
}

// Await discards the n replies that are outstanding and returns their counts.
func (c *Client) Await(n int) (Counts, error) {
	var s Scanner
	for s.Replies < n {
		if _, err := c.in.Peek(1); err != nil {
			return s.Counts, err
		}
		piece, _ := c.in.Peek(c.in.Buffered()) // buffered bytes cannot fail
		if err := s.Scan(piece); err != nil {
			return s.Counts, err
		}
		_, _ = c.in.Discard(len(piece))
	}
	return s.Counts, nil
}

// Receive reads one status, integer or bulk string, as text.
func (c *Client) Receive() (string, error) {
	line, err := c.in.ReadSlice('\n')
	if err != nil {
		return "", err
	}
	body := strings.TrimSuffix(string(line[1:]), "\r\n")
	switch line[0] {
	case '+', ':':
		return body, nil
	case '-':
		return "", fmt.Errorf("error reply: %s", body)
	case '$':
		if n, ok := parseLength([]byte(body)); ok && n >= 0 {
			text := make([]byte, n+len("\r\n"))
			_, err := io.ReadFull(c.in, text)
			return string(text[:n]), err
		}
	}
	return "", fmt.Errorf("unexpected reply %q", line)
}

// Do runs a command whose reply is a status, an integer or a bulk string.
func (c *Client) Do(words ...string) (reply string, err error) {
	if err = c.Send(AppendCommand(nil, words...)); err == nil {
		reply, err = c.Receive()
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", words[0], err)
	}
	return reply, nil
}

// Int runs a command whose reply is an integer.
func (c *Client) Int(words ...string) (int, error) {
	reply, err := c.Do(words...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(reply)
}

// Info returns the fields of one section of INFO.
func (c *Client) Info(section string) (map[string]string, error) {
	text, err := c.Do("INFO", section)
	if err != nil {
		return nil, err
	}
	fields := map[string]string{}
	for line := range strings.SplitSeq(text, "\r\n") {
		if name, value, ok := strings.Cut(line, ":"); ok {
			fields[name] = value
		}
	}
	return fields, nil
}
