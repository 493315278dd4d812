package conformance

import (
	"fmt"
	"net"
	"strconv"
	"strings"
)

var blockingScenarios = map[string]func(*stage){
	"first come, first served": func(s *stage) {
		var waiters []waiter
		for range 6 {
			waiters = append(waiters, s.block("BLPOP q 0"))
		}
		s.expect("RPUSH q 0", ":1")
		s.expect("RPUSH q 1 2 3 4 5 6", ":6")
		for i, w := range waiters {
			w.gets(fmt.Sprintf(`["q" "%d"]`, i))
		}
		s.expect("LRANGE q 0 -1", `["6"]`)
	},
	"ends and counts": func(s *stage) {
		a, b, c := s.block("BRPOP q 0"), s.block("BLMPOP 0 1 q LEFT COUNT 2"), s.block("BLMPOP 100 1 q RIGHT COUNT 9")
		s.expect("RPUSH q 1 2 3 4 5", ":5")
		a.gets(`["q" "5"]`)
		b.gets(`["q" ["1" "2"]]`)
		c.gets(`["q" ["4" "3"]]`)
		s.expect("EXISTS q", ":0")
	},
	"several keys serve once": func(s *stage) {
		w := s.block("BLPOP a b b c 0")
		s.expect("RPUSH b 1 2", ":2")
		s.expect("RPUSH a 3", ":1")
		w.gets(`["b" "1"]`)
		s.expect("LMPOP 1 b LEFT COUNT 9", `["b" ["2"]]`)
		s.expect("LLEN a", ":1")
	},
	"the first of several filled keys serves": func(s *stage) {
		w := s.block("BLPOP a b c d e f 0")
		s.expect("SELECT 1", "+OK")
		for _, key := range "bcdef" {
			s.expect("RPUSH "+string(key)+" x", ":1")
		}
		s.expect("SWAPDB 0 1", "+OK")
		w.gets(`["b" "x"]`)
	},
	"another type or database does not wake": func(s *stage) {
		w := s.block("BLPOP q 0")
		s.expect("SET q 1", "+OK")
		s.expect("FLUSHALL", "+OK")
		s.expect("SET other 1", "+OK")
		s.expect("RENAME other q", "+OK")
		s.expect("DEL q", ":1")
		s.expect("SELECT 1", "+OK")
		s.expect("RPUSH q elsewhere", ":1")
		s.expect("SELECT 0", "+OK")
		s.expect("RPUSH q x", ":1")
		w.gets(`["q" "x"]`)
	},
	"ends and counts of a sorted set": func(s *stage) {
		a, b, c := s.block("BZPOPMAX q 0"), s.block("BZMPOP 0 1 q MIN COUNT 2"), s.block("BZMPOP 0 2 other q MAX COUNT 9")
		s.expect("ZADD q 1 a 2 b 3 c 4 d", ":4")
		a.gets(`["q" "d" "4"]`)
		b.gets(`["q" [["a" "1"] ["b" "2"]]]`)
		c.gets(`["q" [["c" "3"]]]`)
		s.expect("EXISTS q", ":0")
	},
	"each type serves its own": func(s *stage) {
		z, l := s.block("BZPOPMIN q 0"), s.block("BLPOP q 0")
		s.expect("RPUSH q x", ":1")
		l.gets(`["q" "x"]`)
		s.expect("ZADD source 1 m", ":1")
		s.expect("ZUNIONSTORE q 1 source", ":1")
		z.gets(`["q" "m" "1"]`)
	},
	"commands that store a whole list wake": func(s *stage) {
		for command, reply := range map[string]string{
			"RENAME source q": "+OK", "RENAMENX source q": ":1", "COPY source q": ":1", "SORT source STORE q": ":1",
			"SORT source BY weight:* STORE q": ":1", "LMOVE source q LEFT LEFT": `"7"`,
		} {
			w := s.block("BLMOVE q done LEFT LEFT 0")
			s.expect("RPUSH source 7", ":1")
			s.expect(command, reply)
			w.gets(`"7"`)
			s.expect("EXISTS q done", ":1")
			s.expect("FLUSHALL", "+OK")
		}
	},
	"commands across databases wake": func(s *stage) {
		for command, reply := range map[string]string{"MOVE q 1": ":1", "COPY q q DB 1": ":1", "SWAPDB 0 1": "+OK"} {
			w := s.block("SELECT 1", "BLMOVE q done LEFT LEFT 0", "LRANGE done 0 -1")
			s.expect("RPUSH q 7", ":1")
			s.expect(command, reply)
			w.gets("+OK", `"7"`, `["7"]`)
			s.expect("FLUSHALL", "+OK")
		}
	},
	"a chain of moves ends within the push": func(s *stage) {
		const links = 20
		last := s.block(fmt.Sprintf("BLPOP q%d 0", links))
		var movers []waiter
		for i := range links {
			movers = append(movers, s.block(fmt.Sprintf("BRPOPLPUSH q%d q%d 0", i, i+1)))
		}
		s.expect("RPUSH q0 x", ":1")
		s.expect("DBSIZE", ":0")
		for _, w := range movers {
			w.gets(`"x"`)
		}
		last.gets(fmt.Sprintf(`["q%d" "x"]`, links))
	},
	"cycles of moves": func(s *stage) {
		waiters := []waiter{s.block("BLMOVE a a LEFT RIGHT 0"), s.block("BLMOVE a b LEFT LEFT 0"), s.block("BLMOVE b a LEFT LEFT 0")}
		s.expect("RPUSH a x", ":1")
		for _, w := range waiters {
			w.gets(`"x"`)
		}
		s.expect("LRANGE a 0 -1", `["x"]`)
		s.expect("DBSIZE", ":1")
	},
	"a destination of the wrong type takes nothing": func(s *stage) {
		mover, next := s.block("BLMOVE q text LEFT LEFT 0"), s.block("BLPOP q 0")
		s.expect("SET text 1", "+OK")
		s.expect("RPUSH q x", ":1")
		mover.gets("-WRONGTYPE Operation against a key holding the wrong kind of value")
		next.gets(`["q" "x"]`)
	},
	"a large push wakes": func(s *stage) {
		large := strings.Repeat("x", 300<<10)
		mover, popper, last := s.block("BLMOVE q next LEFT LEFT 0"), s.block("BLPOP q 0"), s.block("BLPOP next 0")
		s.expect("RPUSH q "+large+" small", ":2")
		mover.gets(strconv.Quote(large))
		popper.gets(`["q" "small"]`)
		last.gets(`["next" ` + strconv.Quote(large) + `]`)
	},
	"a large list is renamed and taken whole": func(s *stage) {
		w := s.block("BLMPOP 0 1 q LEFT COUNT 100000")
		s.expect("RPUSH source"+strings.Repeat(" element", 50_000), ":50000")
		s.expect("RENAME source q", "+OK")
		w.gets(`["q" [` + strings.TrimSpace(strings.Repeat(`"element" `, 50_000)) + `]]`)
	},
	"a large request blocks": func(s *stage) {
		w := s.block("BLPOP "+strings.Repeat("k", 300<<10)+" q 0", "PING")
		s.expect("RPUSH q x", ":1")
		w.gets(`["q" "x"]`, "+PONG")
	},
	"CLIENT UNBLOCK": func(s *stage) {
		a, b := s.block("BLMOVE q r LEFT LEFT 0", "PING"), s.block("BLPOP q 100", "PING")
		s.expect("CLIENT UNBLOCK "+a.id, ":1")
		s.expect("CLIENT UNBLOCK "+b.id+" ERROR", ":1")
		s.expect("CLIENT UNBLOCK "+b.id, ":0")
		s.expect("RPUSH q x", ":1")
		a.gets("*nil", "+PONG")
		b.gets("-UNBLOCKED client unblocked via CLIENT UNBLOCK", "+PONG")
		s.expect("LLEN q", ":1")
	},
	"a killed client takes nothing": func(s *stage) {
		killed, next := s.block("BLPOP q 0", "SET ran 1"), s.block("BLPOP q 0")
		s.admin.Send("CLIENT", "KILL", "ID", killed.id)
		s.expect("RPUSH q x", ":1")
		s.admin.Receive()
		next.gets(`["q" "x"]`)
		killed.isHungUpOn()
		s.expect("EXISTS ran", ":0")
	},
	"a client that has left takes nothing": func(s *stage) {
		closed, halfClosed := s.block("BLPOP q 0", "SET ran 1"), s.block("BLMOVE q r LEFT LEFT 0", "SET ran 1")
		closed.Close()
		if err := halfClosed.Conn().(*net.TCPConn).CloseWrite(); err != nil {
			s.Fatal(err)
		}
		halfClosed.isHungUpOn()
		s.awaitBlocked(0)
		s.expect("RPUSH q x", ":1")
		s.expect("KEYS *", `["q"]`)
	},
	"a pipeline waits behind its blocked command": func(s *stage) {
		w := s.block("INCR n", "BLPOP q 0", "INCR n", "BLPOP q 0")
		w.gets(":1")
		for range 20_000 {
			w.Send("INCR", "n")
		}
		w.Flush()
		s.expect("GET n", `"1"`)
		s.expect("RPUSH q x", ":1")
		w.gets(`["q" "x"]`, ":2")
		s.awaitBlocked(1)
		s.expect("GET n", `"2"`)
		s.expect("RPUSH q y", ":1")
		w.gets(`["q" "y"]`)
		for i := range 20_000 {
			w.gets(fmt.Sprint(":", i+3))
		}
	},
}
