package replica

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/sleep"
)

const (
	// maxLineBytes limits a primary's reply in the handshake.
	maxLineBytes = 4096
	// valkeyVersion is the release of Valkey whose snapshots Sorrel reads. Valkey sends a replica nothing newer than it names.
	valkeyVersion = "9.1.0"
)

// Upstream is the replica's side of the protocol, on one connection to a primary. It knows nothing of what becomes of
// the data. One goroutine may read while another acknowledges.
type Upstream struct {
	conn    net.Conn
	timeout func() time.Duration
	input   *bufio.Reader
	// lastRead is in Unix nanoseconds.
	lastRead atomic.Int64
}

// NewUpstream takes a connection, on which the primary may be silent for as long as timeout says.
func NewUpstream(conn net.Conn, timeout func() time.Duration) *Upstream {
	u := &Upstream{conn: conn, timeout: timeout}
	u.input = bufio.NewReaderSize(timedReader{u}, maxLineBytes)
	return u
}

type timedReader struct{ *Upstream }

func (r timedReader) Read(p []byte) (int, error) {
	_ = r.conn.SetReadDeadline(time.Now().Add(r.timeout())) // the read fails too
	n, err := r.conn.Read(p)
	if n > 0 {
		r.lastRead.Store(time.Now().UnixNano())
	}
	return n, err
}

// Read reads the stream.
func (u *Upstream) Read(p []byte) (int, error) { return u.input.Read(p) }

func (u *Upstream) write(data []byte) error {
	_ = u.conn.SetWriteDeadline(time.Now().Add(u.timeout())) // the write fails too
	_, err := u.conn.Write(data)
	return err
}

// line returns the next that is not empty. Those are a sign of life.
func (u *Upstream) line() (string, error) {
	for {
		line, err := u.input.ReadSlice('\n')
		if err != nil {
			return "", fmt.Errorf("reading the primary's reply: %w", err)
		}
		if text := strings.TrimRight(string(line), "\r\n"); text != "" {
			return text, nil
		}
	}
}

// ask returns a reply of one line, with its type's marker.
func (u *Upstream) ask(words ...string) (string, error) {
	if err := u.write(appendWords(nil, words...)); err != nil {
		return "", err
	}
	return u.line()
}

// Introduce says what the replica can read, and where it listens. host may be empty.
func (u *Upstream) Introduce(host string, port int) error {
	options := [][]string{
		{"REPLCONF", "listening-port", strconv.Itoa(port)},
		{"REPLCONF", "capa", "eof", "capa", "psync2"},
		{"REPLCONF", "version", valkeyVersion},
	}
	if host != "" {
		options = append(options, []string{"REPLCONF", "ip-address", host})
	}
	for _, option := range options {
		// A primary need not know them all, and any other complaint it will repeat to PSYNC.
		if _, err := u.ask(option...); err != nil {
			return err
		}
	}
	return nil
}

// Answer is a primary's to PSYNC.
type Answer struct {
	// Full means that a copy comes first, as of Offset.
	Full bool
	// ID names the stream. An old primary that resumes may leave it out.
	ID     string
	Offset int64
}

// Declined is a reply to PSYNC that is no Answer.
type Declined string

func (d Declined) Error() string {
	return fmt.Sprintf("the primary answers PSYNC with %.200q", string(d))
}

// Sync asks for what follows an offset of a stream, or with no id for a full copy.
func (u *Upstream) Sync(id string, offset int64, options ...string) (Answer, error) {
	request := []string{"PSYNC", "?", "-1"}
	if id != "" {
		request = []string{"PSYNC", id, strconv.FormatInt(offset+1, 10)}
	}
	reply, err := u.ask(append(request, options...)...)
	if err != nil {
		return Answer{}, err
	}
	a, err := parseAnswer(reply)
	if err == nil && !a.Full && id == "" {
		err = errors.New("the primary offers to resume, which was not asked")
	}
	return a, err
}

func parseAnswer(reply string) (a Answer, err error) {
	switch words := strings.Split(reply, " "); {
	case words[0] == "+CONTINUE" && len(words) == 1:
		return a, nil
	case words[0] == "+CONTINUE" && isID(words[1]):
		return Answer{ID: words[1]}, nil
	case words[0] == "+FULLRESYNC" && len(words) > 2 && isID(words[1]):
		// 62 bits leave room for the offset to grow.
		if offset, err := strconv.ParseUint(words[2], 10, 62); err == nil {
			return Answer{true, words[1], int64(offset)}, nil
		}
	}
	return a, Declined(reply)
}

func isID(text string) bool {
	return len(text) == idLength && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

// Receive reads a full copy. It first tells sized how long that is, or -1 if the primary does not say.
func (u *Upstream) Receive(to io.Writer, sized func(bytes int64)) error {
	header, err := u.line()
	if err != nil {
		return err
	}
	mark, marked := strings.CutPrefix(header, "$EOF:")
	switch size, err := strconv.ParseUint(header[1:], 10, 63); {
	case marked && len(mark) == idLength:
		sized(-1)
		return copyUpTo(to, u.input, []byte(mark))
	case header[0] != '$' || err != nil:
		return fmt.Errorf("the primary has sent %.200q", header)
	default:
		sized(int64(size))
		copied, err := io.CopyBuffer(to, io.LimitReader(u.input, int64(size)), make([]byte, pieceBytes))
		if err == nil && copied < int64(size) {
			err = io.ErrUnexpectedEOF
		}
		return err
	}
}

// copyUpTo copies all but the mark with which the input ends. The primary sends no more until it is acknowledged.
func copyUpTo(to io.Writer, from io.Reader, mark []byte) error {
	for buf, held := make([]byte, pieceBytes), 0; ; {
		n, err := from.Read(buf[held:])
		held += n
		sure := max(held-len(mark), 0)
		if _, err := to.Write(buf[:sure]); err != nil {
			return err
		}
		if held = copy(buf, buf[sure:held]); bytes.Equal(buf[:held], mark) {
			return nil
		} else if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
	}
}

// KeepAlive sends empty lines, so that the primary waits, until its result is called.
func (u *Upstream) KeepAlive(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for sleep.For(ctx, keepAliveEvery) && u.write([]byte("\n")) == nil {
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

// Acknowledge says how much of the stream has been applied, and how much is on disk, or -1.
func (u *Upstream) Acknowledge(applied, synced int64) error {
	words := []string{"REPLCONF", "ACK", strconv.FormatInt(applied, 10)}
	if synced >= 0 {
		words = append(words, "FACK", strconv.FormatInt(synced, 10))
	}
	return u.write(appendWords(nil, words...))
}
