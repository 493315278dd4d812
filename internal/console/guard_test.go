package console

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/testkit"
)

func TestThePageIsServedUnderAPolicy(t *testing.T) {
	s := startSite(t)
	for path, contentType := range map[string]string{"/": "text/html", "/main.js": "text/javascript", "/style/base.css": "text/css"} {
		answer, err := s.http.Get(s.url + path)
		s.must(err)
		s.must(answer.Body.Close())
		if h := answer.Header; !strings.HasPrefix(h.Get("Content-Type"), contentType) || h.Get("Content-Security-Policy") != contentPolicy {
			t.Errorf("%s has the headers %v", path, h)
		}
	}
	s.want(s.get("/views"), "404")
}

func TestTheConsoleCanBeLeftOut(t *testing.T) {
	s := startSite(t, "--http-console", "no")
	s.want(s.get("/"), "404")
	s.want(s.post("login", "{}"), "404")
	s.want(s.get("/metrics"), "200")
}

func TestForeignHostsAndSitesAreRefused(t *testing.T) {
	s := startSite(t, "--http-hosts", "Cache.Example")
	for host, status := range map[string]string{
		"localhost:1": "200", "[::1]:1": "200", "CACHE.example.:80": "200", "other.example": "403", "127.0.0.1.other.example": "403",
	} {
		s.want(s.get("/", "Host", host), status)
		s.want(s.get("/metrics", "Host", host), status)
		s.want(s.post("login", "{}", "Host", host), status)
		s.want(s.get("/healthz", "Host", host), "200")
	}
	s.want(s.post("login", "{}", "Origin", s.url), "200")
	s.want(s.post("login", "{}", "Origin", "http://other.example"), "403")
	s.want(s.post("login", "{}", "Sec-Fetch-Site", "same-site"), "403")
	s.want(s.post("login", "{}", "Content-Type", "text/plain"), "415")
	s.want(s.post("login", strings.Repeat(" ", maxLoginBytes)+"{}"), "413")
}

func TestProtectedModeCoversProxiedRequests(t *testing.T) {
	s, proxied := startSite(t), []string{"X-Forwarded-For", "192.0.2.1"}
	s.want(s.post("login", "{}", proxied...), "403", "protected mode")
	s.want(s.get("/metrics", proxied...), "403")
	s.do("CONFIG SET requirepass secret")
	s.want(s.post("login", `{"password":"secret"}`, proxied...), "200")
}

func TestOnlyLoopbackAddressesAreLocal(t *testing.T) {
	for addr, remote := range map[string]bool{"127.0.0.1:1": false, "[::1]:1": false, "192.0.2.1:1": true, "[fe80::1%lo]:1": true, "": true} {
		if got := new(Console).peerOf(&http.Request{RemoteAddr: addr}).Remote; got != remote {
			t.Errorf("%q is remote: %v", addr, got)
		}
	}
}

func basic(credentials string) []string {
	return []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(credentials))}
}

func TestMetricsNeedWhatAClientWould(t *testing.T) {
	s := startSite(t, "--requirepass", "secret", "--appendonly", "yes")
	s.do("ACL SETUSER prometheus on >scrape +info")
	s.do("ACL SETUSER app on >app +get")
	s.do("SET k v")
	s.want(s.get("/metrics"), "401")
	s.want(s.get("/metrics", basic("default:wrong")...), "401")
	s.want(s.get("/metrics", basic("app:app")...), "403", "NOPERM")
	s.want(s.get("/metrics", basic("prometheus:scrape")...), "200", `redis_db_keys{db="db0"} 1`)
	got := s.get("/metrics", basic("default:secret")...)
	s.want(got, "200", `redis_commands_latencies_usec_count{cmd="set"} 1`, "\nsorrel_journal_syncs_total ")
	if strings.Contains(string(got), "sorrel_journal_syncs_total 0") {
		t.Error("a durable write took no sync")
	}
	s.do("CONFIG SET http-metrics-user prometheus")
	s.want(s.get("/metrics"), "200")
	s.want(s.post("login", "{}"), "401")
	s.want(s.get("/readyz"), "200")
	s.awaitInfo("connected_clients:1")
}

func TestACertificateThatNamesNoUserCountsAsNone(t *testing.T) {
	s := startSite(t, "--tls-auth-clients-user", "CN")
	as := func(name, method, path string) response {
		r, w := httptest.NewRequestWithContext(t.Context(), method, s.url+path, strings.NewReader("{}")), httptest.NewRecorder()
		r.Header.Set("Content-Type", "application/json")
		r.RemoteAddr, r.TLS = "127.0.0.1:1", &tls.ConnectionState{VerifiedChains: [][]*x509.Certificate{{{Subject: pkix.Name{CommonName: name}}}}}
		s.console.http.Handler.ServeHTTP(w, r)
		return response(strconv.Itoa(w.Code) + " " + w.Body.String())
	}
	s.do("ACL SETUSER ada on +info")
	s.want(as("ada", http.MethodPost, "/api/login"), "200", `"user":"ada"`)
	s.want(as("stranger", http.MethodPost, "/api/login"), "200", `"user":"default"`)

	s.do("CONFIG SET requirepass secret")
	s.want(as("stranger", http.MethodPost, "/api/login"), "401")
	s.want(as("stranger", http.MethodGet, "/metrics"), "401")
	s.do("CONFIG SET http-metrics-user ada")
	s.want(as("stranger", http.MethodGet, "/metrics"), "200")
	s.want(as("stranger", http.MethodPost, "/api/login"), "401")
	s.do("ACL SETUSER ada off")
	s.want(as("ada", http.MethodGet, "/metrics"), "503", "is off")
}

func TestAServerThatRefusesReadsIsHealthyButNotReady(t *testing.T) {
	s := startSite(t)
	in := s.server.Instance()
	in.Engine().Alone(func(tx *engine.Tx) { in.SetFollowing(tx, true) })
	s.want(s.get("/readyz"), "200")
	in.SetOutage(&command.Outage{Reads: errors.New("no majority")})
	s.want(s.get("/readyz"), "503 no majority")
	s.want(s.get("/healthz"), "200")
	s.want(s.get("/metrics"), "200")
}

func TestHTTPFollowsBind(t *testing.T) {
	s := startSite(t)
	if s.do("CONFIG SET bind 127.0.0.2") != "OK" {
		t.Skip("this system has only one loopback address")
	}
	s.want(s.get("/healthz"), "Get ", "refused")
	s.url = strings.Replace(s.url, "127.0.0.1", "127.0.0.2", 1)
	s.want(s.get("/healthz"), "200")
}

func TestConnectionsAreBounded(t *testing.T) {
	s := startSite(t)
	var conns []net.Conn
	for range MaxConnections {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		s.must(err)
		conns = append(conns, conn)
	}
	s.want(s.get("/healthz"), "Get ")
	for _, conn := range conns {
		s.must(conn.Close())
	}
	testkit.Eventually(t, "there is room again", func() bool { return s.get("/healthz") == "200 ok\n" })
}

func TestAServerWithOnlyTLSServesHTTPS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	file := filepath.Join(t.TempDir(), "both.pem")
	if err == nil {
		err = os.WriteFile(file, append(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
			pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})...), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	s := startSite(t, "--port", "0", "--tls-port", testkit.FreePort(t),
		"--tls-cert-file", file, "--tls-key-file", file, "--tls-ca-cert-file", file, "--tls-auth-clients", "no")
	s.want(s.get("/"), "400")
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	s.url, s.http.Transport = strings.Replace(s.url, "http", "https", 1), &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots}}
	s.want(s.get("/"), "200")
	s.do("CONFIG SET tls-auth-clients yes")
	s.want(s.get("/"), "Get ")
}
