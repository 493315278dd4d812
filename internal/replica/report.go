package replica

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/sorreldb/sorrel/internal/resp"
)

// Stats are running totals.
type Stats struct {
	FullCopies, Resumed, NotResumed int64
	BytesIn, BytesOut               int64
}

// Stats returns the totals since the start, or ResetStats.
func (n *Node) Stats() Stats {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.stats
}

// ResetStats starts the totals again.
func (n *Node) ResetStats() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.stats = Stats{}
}

// Memory returns the bytes of the stream that are within repl-backlog-size, and those kept beyond it for slow replicas.
func (n *Node) Memory() (backlog, replicas int64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	b := &n.backlog
	backlog = min(b.end-b.start, b.size)
	return backlog, b.end - b.start - backlog
}

// Info gives the fields of INFO replication.
func (n *Node) Info(field func(name string, value any)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	s, b, h := n.settings(), &n.backlog, &n.history
	if n.link == nil {
		field("role", "master")
	} else {
		field("role", "slave")
		n.link.info(field)
		field("slave_priority", s.Priority)
		field("slave_read_only", flag(s.ReadOnly))
		field("replica_announced", flag(s.Announced))
	}
	if field("connected_slaves", len(n.feeds)); s.NeedsReplicas() {
		field("min_slaves_good_slaves", n.goodReplicas())
	}
	for i, f := range n.feeds {
		field("slave"+strconv.Itoa(i),
			fmt.Sprintf("ip=%s,port=%d,state=%s,offset=%d,lag=%d", f.peer.Host, f.peer.Port, f.state, max(f.acked, 0), f.silence()))
	}
	field("master_failover_state", n.failoverState())
	field("master_replid", h.id)
	field("master_replid2", cmp.Or(h.previous, strings.Repeat("0", idLength)))
	field("master_repl_offset", b.end)
	field("second_repl_offset", cmp.Or(h.forkedAt, -1))
	field("repl_backlog_active", flag(b.open))
	field("repl_backlog_size", b.size)
	field("repl_backlog_first_byte_offset", int64(flag(b.open))*(b.start+1))
	field("repl_backlog_histlen", b.end-b.start)
}

func (l *link) info(field func(name string, value any)) {
	ago := func(t time.Time) int64 { return int64(time.Since(t) / time.Second) }
	status, silence, since := "down", int64(-1), int64(-1)
	if l.state == connected {
		status, silence = "up", ago(time.Unix(0, l.session.lastRead.Load()))
	}
	if !l.since.IsZero() {
		since = ago(l.since)
	}
	field("master_host", l.primary.Host)
	field("master_port", l.primary.Port)
	field("master_link_status", status)
	field("master_last_io_seconds_ago", silence)
	field("master_sync_in_progress", flag(l.state == copying))
	field("slave_read_repl_offset", l.node.backlog.end)
	field("slave_repl_offset", l.node.backlog.end)
	if s := l.session; l.state == copying {
		size, copied := s.copySize.Load(), s.copied.Load()
		field("master_sync_total_bytes", size)
		field("master_sync_read_bytes", copied)
		field("master_sync_left_bytes", max(size-copied, 0))
		field("master_sync_perc", fmt.Sprintf("%.2f", 100*float64(min(copied, max(size, 0)))/float64(max(size, 1))))
		field("master_sync_last_io_seconds_ago", ago(time.Unix(0, s.lastRead.Load())))
	}
	field("master_total_sync_attempts", l.attempts)
	if field("master_link_"+status+"_since_seconds", since); l.problem != nil {
		field("master_link_stopped", flag(l.state == stopped))
		field("master_link_error", strings.Map(printable, l.problem.Error()))
	}
}

func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return ' '
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// Role writes the reply to ROLE.
func (n *Node) Role(reply *resp.Writer) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if l := n.link; l != nil {
		reply.Array(5)
		reply.BulkString("slave")
		reply.BulkString(l.primary.Host)
		reply.Int(int64(l.primary.Port))
		if reply.BulkString(string(l.state)); l.state == connected {
			reply.Int(n.backlog.end)
		} else {
			reply.Int(-1)
		}
		return
	}
	reply.Array(3)
	reply.BulkString("master")
	reply.Int(n.backlog.end)
	start, count := reply.Mark(), 0
	for _, f := range n.feeds {
		if f.state == online {
			reply.Array(3)
			reply.BulkString(f.peer.Host)
			reply.BulkString(strconv.Itoa(f.peer.Port))
			reply.BulkString(strconv.FormatInt(max(f.acked, 0), 10))
			count++
		}
	}
	reply.InsertAt(start, func() { reply.Array(count) })
}
