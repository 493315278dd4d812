package console

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/resp"
)

const ping = `{"commands":[["PING"]]}`

func TestRequestsRunAsTheUser(t *testing.T) {
	s := startSite(t, "--requirepass", "secret")
	s.do("ACL SETUSER reader on >read ~open:* +@read")
	s.do("MSET open:a 1 closed 2")
	s.want(s.post("run", ping), "401")
	s.want(s.post("login", "{}"), "401", "NOAUTH")
	s.want(s.post("login", `{"user":"reader"}`), "401", "WRONGPASS")
	reader := s.logIn("reader", "read")
	const commands = `{"commands":[["GET","open:a"],["GET","closed"],["SET","open:a","9"]]}`
	s.want(s.post("refusals", commands, reader...), `200 ["","NOPERM`, "'set' command")
	s.want(s.post("stats", "{}", reader...), `200 [["-","NOPERM`)
	s.awaitInfo("acl_access_denied_cmd:0")
	s.want(s.post("run", commands, reader...), `200 [["$","1",1],["-","NOPERM`, "'set' command")
	s.want(s.post("run", `{"db":1,"commands":[["GET","open:a"]]}`, reader...), "403", "'select' command")
	s.want(s.post("terminal/run", `{"fresh":true,"text":"DEL open:a"}`, reader...), "200", "NOPERM")
	s.want(s.post("run", `{"commands":[[]]}`, reader...), "400")
}

func TestWhatEndsALogin(t *testing.T) {
	for name, end := range map[string]func(*site, []string){
		"logging out": func(s *site, login []string) { s.post("logout", "{}", login...) },
		"CLIENT KILL": func(s *site, _ []string) { s.do("CLIENT KILL USER ada") },
		"a new user":  func(s *site, _ []string) { s.do("ACL DELUSER ada"); s.do("ACL SETUSER ada on >other +@all") },
		"idleness":    func(s *site, _ []string) { s.elapsed.Add(int64(maxLoginIdle) + 1) },
		"age, if busy": func(s *site, login []string) {
			for range maxLoginAge / maxLoginIdle {
				s.elapsed.Add(int64(maxLoginIdle))
				s.want(s.post("run", ping, login...), "200")
			}
			s.elapsed.Add(1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := startSite(t)
			s.do("ACL SETUSER ada on >pw +@all")
			login := s.logIn("ada", "pw")
			s.want(s.post("run", ping, login...), "200")
			end(s, login)
			s.want(s.post("run", ping, login...), "401")
			s.awaitInfo("connected_clients:1")
		})
	}
}

func TestAUsersManyLoginsDisplaceOnlyItsOwn(t *testing.T) {
	s := startSite(t)
	s.do("ACL SETUSER ada on >pw +@all")
	other, first := s.logIn("", ""), s.logIn("ada", "pw")
	for range maxLogins {
		s.elapsed.Add(1)
		s.logIn("ada", "pw")
	}
	s.awaitInfo("connected_clients:" + strconv.Itoa(maxLogins+1))
	s.want(s.post("run", ping, first...), "401")
	s.want(s.post("run", ping, other...), "200")
}

func TestAConditionalChange(t *testing.T) {
	s := startSite(t)
	login := s.logIn("", "")
	s.do("RPUSH l a b")
	const change = `{"commands":[["LSET","l","0","x"]],"provided":{"key":"l","read":["LINDEX","l","0"],"gives":"a"}}`
	s.want(s.post("run", change, login...), `200 [["+","OK",2]]`)
	s.do("LPOP l")
	s.want(s.post("run", change, login...), "409")
	s.want(s.post("run", `{"commands":[["LINDEX","l","0"]]}`, login...), `200 [["$","b",1]]`)
}

func TestTheCommandLineKeepsItsState(t *testing.T) {
	s := startSite(t)
	login := s.logIn("", "")
	s.want(s.post("terminal/run", `{"fresh":true,"text":"SELECT 2"}`, login...), `200 {"db":2,`)
	s.want(s.post("terminal/run", `{"db":2,"text":"MULTI"}`, login...), "200", "OK")
	s.want(s.post("terminal/run", `{"db":2,"text":"SET \"a\\xff\" 'b c'"}`, login...), "200", "QUEUED")
	s.want(s.post("run", ping, login...), "200", "PONG")
	s.want(s.post("terminal/run", `{"db":2,"text":"EXEC"}`, login...), "200", "OK")
	s.want(s.post("run", `{"db":2,"commands":[["GET","aÿ"]]}`, login...), `200 [["$","b c",3]]`)
	s.want(s.post("terminal/run", `{"text":"GET \"open"}`, login...), "400")

	s.want(s.post("terminal/run", `{"text":"SUBSCRIBE news"}`, login...), "200", "subscribe")
	s.do("PUBLISH news hello")
	s.want(s.post("terminal/pushes", "{}", login...), "200", "hello")
	s.do("CLIENT KILL TYPE pubsub")
	s.want(s.post("terminal/run", `{"text":"PING"}`, login...), "410")
}

func TestABlockedCommandEndsWithItsRequest(t *testing.T) {
	s := startSite(t)
	login := s.logIn("", "")
	ctx, cancel := context.WithCancel(t.Context())
	go s.send(ctx, http.MethodPost, "/api/terminal/run", `{"fresh":true,"text":"BLPOP q 0"}`, login...)
	s.awaitInfo("blocked_clients:1")
	s.want(s.post("run", ping, login...), "200")
	cancel()
	s.awaitInfo("blocked_clients:0")
}

func TestResponsesAreBounded(t *testing.T) {
	long := resp.Reply{Kind: resp.KindBulk, Text: strings.Repeat("x", maxStringBytes+1)}
	wide := resp.Reply{Kind: resp.KindArray, Items: make([]resp.Reply, maxResponseItems+1)}
	for i := range wide.Items {
		wide.Items[i] = long
	}
	array := encode(wide)[0].([3]any)
	items := array[1].([]any)
	if len(items) != maxResponseItems || array[2] != len(wide.Items) {
		t.Fatalf("%d items, said to be %v", len(items), array[2])
	}
	for i, kept := range map[int]int{0: maxStringBytes, len(items) - 1: stubBytes} {
		if item := items[i].([3]any); len(item[1].(byteString)) != kept || item[2] != len(long.Text) {
			t.Errorf("item %d has %d bytes, said to be %v", i, len(item[1].(byteString)), item[2])
		}
	}
}

func FuzzByteString(f *testing.F) {
	f.Add("\x00\xff\xc3\xa9\"\\<\u2028")
	f.Fuzz(func(t *testing.T, raw string) {
		var back byteString
		text, _ := json.Marshal(byteString(raw))
		if err := json.Unmarshal(text, &back); err != nil || string(back) != raw {
			t.Errorf("%q came back as %q, %v", raw, back, err)
		}
	})
}
