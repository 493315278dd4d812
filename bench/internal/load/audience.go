package load

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"

	"github.com/sorreldb/sorrel/bench/internal/resp"
)

// An audience is subscribers that each get one message for every command. A run
// is over only when they have them all. The messages are of one size, so they
// are counted by their bytes: parsing them would make the generator the limit.
type audience struct {
	fds          []int
	messageBytes int
	owedBytes    int // to all of them together
}

// Subscribe adds subscribers of a channel, to which every command of the stream
// must publish payloadBytes.
func (g *Generator) Subscribe(addr Address, subscribers int, channel string, payloadBytes int) error {
	name := resp.AppendBulk(nil, []byte(channel))
	g.audience.messageBytes = len("*3\r\n$7\r\nmessage\r\n") + len(name) + len(resp.AppendBulk(nil, make([]byte, payloadBytes)))
	for range subscribers {
		fd, err := dial(addr)
		if err != nil {
			return err
		}
		g.audience.fds = append(g.audience.fds, fd)
		if err := subscribe(fd, name); err != nil {
			return fmt.Errorf("subscribing: %w", err)
		}
		// A negative id tells a subscriber from a conn.
		event := unix.EpollEvent{Events: unix.EPOLLIN, Fd: -int32(len(g.audience.fds))}
		if err := unix.EpollCtl(g.epoll, unix.EPOLL_CTL_ADD, fd, &event); err != nil {
			return err
		}
		g.events = append(g.events, unix.EpollEvent{})
	}
	return nil
}

func subscribe(fd int, name []byte) error {
	if _, err := unix.Write(fd, append([]byte("*2\r\n$9\r\nsubscribe\r\n"), name...)); err != nil {
		return err
	}
	want := fmt.Sprintf("*3\r\n$9\r\nsubscribe\r\n%s:1\r\n", name)
	got := make([]byte, len(want))
	n, err := unix.Read(fd, got)
	if err == nil && string(got[:n]) != want {
		err = fmt.Errorf("got %q", got[:n])
	}
	return err
}

// expect notes that some commands have been sent.
func (a *audience) expect(commands int) { a.owedBytes += commands * a.messageBytes * len(a.fds) }

// lagsBy reports whether more than a number of messages are on their way to the average subscriber.
func (a *audience) lagsBy(messages int) bool {
	return a.owedBytes > messages*a.messageBytes*len(a.fds)
}

func (a *audience) serve(id int32, buf []byte) error {
	n, err := receive(a.fds[-id-1], buf)
	switch a.owedBytes -= n; {
	case errors.Is(err, unix.EAGAIN):
	case err != nil:
		return fmt.Errorf("receiving messages: %w", err)
	case n == 0:
		return errors.New("the server closed a subscriber")
	case a.owedBytes < 0:
		return errors.New("the server sent more messages than were published")
	}
	return nil
}
