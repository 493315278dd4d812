package load

import (
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

// echo returns a Generator whose server sends everything back, so that the
// test writes the replies as its requests.
func echo(t *testing.T, replies string, commands int) *Generator {
	t.Helper()
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				_, _ = io.Copy(conn, conn)
				_ = conn.Close()
			}()
		}
	}()
	stream := []template.Batch{{Bytes: []byte(replies), Commands: commands}}
	g, err := Connect(TCP(netip.MustParseAddrPort(listener.Addr().String())), 3, stream)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	return g
}

func TestRunCountsBatchesLargerThanASocketBuffer(t *testing.T) {
	replies := string(resp.AppendBulk(nil, make([]byte, 16<<20))) + "$-1\r\n:0\r\n"
	got, err := echo(t, replies, 3).Run(Plan{Duration: time.Hour, Batches: 5})
	if want := (resp.Counts{Replies: 15, Nulls: 5, Zeros: 5}); err != nil || got.Counts != want {
		t.Errorf("got %+v, %v; want %+v", got.Counts, err, want)
	}
}

func TestFixedRateSendsEveryArrivalHoweverLate(t *testing.T) {
	got, err := echo(t, "+OK\r\n+OK\r\n", 2).Run(Plan{Duration: 100 * time.Microsecond, Rate: 2e6})
	if err != nil {
		t.Fatal(err)
	}
	if got.Replies != 200 || got.latency.TotalCount() != 100 {
		t.Errorf("%d replies and %d latencies, want 200 and 100", got.Replies, got.latency.TotalCount())
	}
}

func TestRunFailsOnBadReplies(t *testing.T) {
	for replies, want := range map[string]string{"-ERR no\r\n": "ERR no", "+OK\r\n+OK\r\n": "more replies"} {
		_, err := echo(t, replies, 1).Run(Plan{Duration: time.Hour, Batches: 1})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", replies, err, want)
		}
	}
}
