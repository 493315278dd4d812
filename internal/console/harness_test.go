package console

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// site is a server with its console.
type site struct {
	t       *testing.T
	url     string
	http    *http.Client
	server  *server.Server
	console *Console
	admin   *server.Session
	elapsed atomic.Int64
}

func startSite(t *testing.T, flags ...string) *site {
	t.Helper()
	port, logger := testkit.FreePort(t), slog.New(slog.DiscardHandler)
	s := &site{t: t, url: "http://127.0.0.1:" + port, http: &http.Client{Transport: &http.Transport{}, Timeout: testkit.Timeout}}
	store, err := config.Load(append([]string{"--port", testkit.FreePort(t), "--http-port", port, "--bind", "127.0.0.1", "--io-driver", "net",
		"--dir", t.TempDir(), "--save", "", "--appendonly", "no", "--maxmemory", "0"}, flags...), nil)
	s.must(err)
	srv, err := server.New(server.Options{Config: store, Logger: logger, Cores: 2})
	s.must(err)
	t.Cleanup(func() { s.must(srv.Close()) })
	s.must(srv.Listen())
	s.must(srv.AwaitLoaded(t.Context()))
	c, err := Start(Options{Server: srv, Config: store, Logger: logger, Now: func() time.Time { return time.Unix(0, s.elapsed.Load()) }})
	s.must(err)
	t.Cleanup(c.Close)
	s.server, s.console = srv, c
	s.admin, err = srv.OpenSession(server.SessionOptions{User: "default"})
	s.must(err)
	return s
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// do runs a command as the default user, and returns the text of its reply.
func (s *site) do(line string) string {
	s.t.Helper()
	reply, err := s.admin.Do(s.t.Context(), strings.Fields(line)...)
	s.must(err)
	return textOf(reply)
}

// response is a status, a space and a body.
type response string

func (s *site) send(ctx context.Context, method, path, body string, headers ...string) response {
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(body))
	if err != nil {
		return response(err.Error())
	}
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	answer, err := s.http.Do(request)
	if err != nil {
		return response(err.Error())
	}
	defer answer.Body.Close()
	text, _ := io.ReadAll(answer.Body) // a test notices what is missing
	return response(answer.Status[:4] + string(text))
}

func (s *site) get(path string, headers ...string) response {
	return s.send(s.t.Context(), http.MethodGet, path, "", headers...)
}

func (s *site) post(path, body string, headers ...string) response {
	return s.send(s.t.Context(), http.MethodPost, "/api/"+path, body, headers...)
}

// logIn returns the header of a new login.
func (s *site) logIn(user, password string) []string {
	s.t.Helper()
	got := s.post("login", `{"user":"`+user+`","password":"`+password+`"}`)
	s.want(got, "200 ")
	var login struct{ Token string }
	s.must(json.Unmarshal([]byte(got[4:]), &login))
	return []string{"Authorization", "Bearer " + login.Token}
}

// want checks how a response starts, and what else it contains.
func (s *site) want(got response, start string, parts ...string) {
	s.t.Helper()
	ok := strings.HasPrefix(string(got), start)
	for _, part := range parts {
		ok = ok && strings.Contains(string(got), part)
	}
	if !ok {
		s.t.Fatalf("got %.600s\nwant %s with %q", got, start, parts)
	}
}

func (s *site) awaitInfo(field string) {
	s.t.Helper()
	testkit.Eventually(s.t, field, func() bool { return strings.Contains(s.do("INFO"), field+"\r\n") })
}
