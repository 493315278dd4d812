package sentinel

import (
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/glob"
	"github.com/sorreldb/sorrel/internal/resp"
)

const (
	maxRequestBytes   = 16 << 10
	maxSubscriptions  = 64
	maxQueuedMessages = 16
	// patience bounds a write, and the time in which a client must log in.
	patience = 10 * time.Second
)

type client struct {
	server     *Server
	conn       net.Conn
	messages   chan string
	subscribed atomic.Bool

	// mu guards the rest, and is held while the client is written to.
	mu                 sync.Mutex
	reply              resp.Writer
	loggedIn, quitting bool
	channels, patterns []string
}

func newClient(s *Server, conn net.Conn) *client {
	return &client{server: s, conn: conn, messages: make(chan string, maxQueuedMessages), loggedIn: s.options.Password == ""}
}

func (c *client) close() { _ = c.conn.Close() } // it may be closed already

func (c *client) serve() {
	done := make(chan struct{})
	var pushing sync.WaitGroup
	defer pushing.Wait()
	defer close(done)
	defer c.close()
	startPushing := sync.OnceFunc(func() { pushing.Go(func() { c.push(done) }) })
	if !c.loggedIn {
		_ = c.conn.SetReadDeadline(time.Now().Add(patience)) // a failure shows in the read
	}
	var framer resp.Framer
	for input := make([]byte, 0, 512); len(input) < maxRequestBytes; {
		input = slices.Grow(input, 256)
		n, err := c.conn.Read(input[len(input):cap(input)])
		if err != nil {
			return
		}
		input = input[:len(input)+n]
		used, goOn := c.answer(&framer, input)
		if input = slices.Delete(input, 0, used); !goOn {
			return
		}
		if c.subscribed.Load() {
			startPushing()
		}
	}
}

// answer replies to the whole requests in some input, and returns their size.
func (c *client) answer(framer *resp.Framer, input []byte) (used int, goOn bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for used < len(input) && !c.quitting {
		size, err := framer.Measure(input[used:], maxRequestBytes)
		if size == 0 && err == nil {
			break
		}
		var args [][]byte
		if err == nil {
			args, err = resp.Parse(input[used:][:size], nil)
		}
		if used += size; err != nil {
			c.reply.Error(err.Error())
			c.quitting = true
		} else if len(args) > 0 {
			c.run(args)
		}
	}
	return used, c.flush() && !c.quitting
}

func (c *client) flush() bool {
	if len(c.reply.Buf) == 0 {
		return true
	}
	_ = c.conn.SetWriteDeadline(time.Now().Add(patience)) // a failure shows in the write
	_, err := c.conn.Write(c.reply.Buf)
	c.reply.Buf = nil
	return err == nil
}

// publish does not wait.
func (c *client) publish(message string) {
	if !c.subscribed.Load() {
		return
	}
	select {
	case c.messages <- message:
	default:
		go c.close() // closing TLS may wait
	}
}

func (c *client) push(done <-chan struct{}) {
	for {
		select {
		case <-done:
			return
		case message := <-c.messages:
			if !c.deliver(message) {
				c.close()
			}
		}
	}
}

func (c *client) deliver(message string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.channels, switchChannel) {
		c.texts(c.reply.Push, "message", switchChannel, message)
	}
	for _, pattern := range c.patterns {
		if glob.Match([]byte(pattern), []byte(switchChannel)) {
			c.texts(c.reply.Push, "pmessage", pattern, switchChannel, message)
		}
	}
	return c.flush()
}

func (c *client) texts(start func(n int), texts ...string) {
	start(len(texts))
	for _, text := range texts {
		c.reply.BulkString(text)
	}
}

// fields writes a map of names and values.
func (c *client) fields(pairs ...string) {
	c.texts(func(n int) { c.reply.Map(n / 2) }, pairs...)
}
