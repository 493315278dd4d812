package server_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	cryptorand "crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"math/rand/v2"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/youmark/pkcs8"

	"github.com/sorreldb/sorrel/internal/server"
	"github.com/sorreldb/sorrel/internal/server/servertest"
	"github.com/sorreldb/sorrel/internal/testkit"
)

// authority issues certificates, and keeps the server's files.
type authority struct {
	t    *testing.T
	dir  string
	self tls.Certificate
}

func newAuthority(t *testing.T) *authority {
	a := &authority{t: t, dir: t.TempDir()}
	a.self = a.issue("authority")
	a.write("ca.crt", "CERTIFICATE", a.self.Certificate[0])
	a.renewServer("first", "")
	return a
}

func (a *authority) must(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

func (a *authority) path(name string) string { return filepath.Join(a.dir, name) }

func (a *authority) write(name, kind string, der []byte) {
	writeFile(a.t, a.path(name), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
}

func (a *authority) issue(name string) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), cryptorand.Reader)
	a.must(err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: a.self.Leaf == nil, BasicConstraintsValid: true,
	}
	parent, signer := a.self.Leaf, a.self.PrivateKey
	if template.IsCA {
		parent, signer = template, key
	}
	der, err := x509.CreateCertificate(cryptorand.Reader, template, parent, key.Public(), signer)
	a.must(err)
	leaf, err := x509.ParseCertificate(der)
	a.must(err)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

func (a *authority) renewServer(name, passphrase string) {
	c := a.issue(name)
	a.write("server.crt", "CERTIFICATE", c.Certificate[0])
	der, err := pkcs8.MarshalPrivateKey(c.PrivateKey, []byte(passphrase), nil)
	a.must(err)
	a.write("server.key", map[bool]string{true: "PRIVATE KEY", false: "ENCRYPTED PRIVATE KEY"}[passphrase == ""], der)
}

func (a *authority) newServer(driver string, flags ...string) (_ *server.Server, addr string) {
	port := testkit.FreePort(a.t)
	return servertest.New(a.t, driver, server.Options{}, append([]string{
		"--port", "0", "--bind", "127.0.0.1", "--tls-port", port, "--tls-cert-file", a.path("server.crt"),
		"--tls-key-file", a.path("server.key"), "--tls-ca-cert-file", a.path("ca.crt"),
	}, flags...)...), "127.0.0.1:" + port
}

func (a *authority) start(driver string, flags ...string) (addr string) {
	srv, addr := a.newServer(driver, flags...)
	a.must(srv.Listen())
	return addr
}

// dial returns a client whose handshake comes with its first command.
func (a *authority) dial(addr string, c *tls.Config, wrap ...func(net.Conn) net.Conn) *testkit.Client {
	c = c.Clone()
	c.RootCAs, c.ServerName = x509.NewCertPool(), "127.0.0.1"
	c.RootCAs.AddCert(a.self.Leaf)
	socket := testkit.Dial(a.t, addr).Conn()
	for _, w := range wrap {
		socket = w(socket)
	}
	return testkit.Over(a.t, tls.Client(socket, c))
}

func (a *authority) as(name string) *tls.Config {
	c := a.issue(name)
	return &tls.Config{GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &c, nil }}
}

func tlsState(c *testkit.Client) tls.ConnectionState { return c.Conn().(*tls.Conn).ConnectionState() }

func wantRefused(t *testing.T, what string, c *testkit.Client) {
	t.Helper()
	if reply, err := c.TryDo("PING"); err == nil {
		t.Errorf("a client with %s got %v", what, reply)
	}
}

// choppy writes in pieces, so that records arrive cut anywhere.
type choppy struct {
	net.Conn
	random *rand.Rand
}

func (c choppy) Write(p []byte) (int, error) {
	for left := p; len(left) > 0; {
		n, err := c.Conn.Write(left[:min(len(left), 1+c.random.IntN(1<<c.random.IntN(15)))])
		if left = left[n:]; err != nil {
			return len(p) - len(left), err
		}
	}
	return len(p), nil
}

func TestTLSCarriesRequestsOfAnySizeHoweverTheyAreCut(t *testing.T) {
	servertest.EachDriver(t, func(t *testing.T, driver string) {
		a := newAuthority(t)
		addr := a.start(driver)
		var clients sync.WaitGroup
		for i := range 6 {
			random, config := rand.New(rand.NewPCG(uint64(i), 1)), a.as("client")
			config.MaxVersion = tls.VersionTLS12 + uint16(i%2)
			var input, want strings.Builder
			for range 100 {
				text := randomText(random, random.IntN(1<<random.IntN(20)))
				input.WriteString(request("ECHO", text))
				want.WriteString(bulk(text))
			}
			c := a.dial(addr, config, func(socket net.Conn) net.Conn { return choppy{socket, random} }).Conn().(*tls.Conn)
			a.must(c.SetDeadline(time.Now().Add(testkit.Timeout)))
			clients.Go(func() {
				_, _ = c.Write([]byte(input.String())) // a failure shows in the replies
				_ = c.CloseWrite()
				if got, err := io.ReadAll(c); err != nil || string(got) != want.String() {
					t.Errorf("client %d got %d bytes of %d: %v", i, len(got), want.Len(), err)
				}
			})
		}
		clients.Wait()
	})
}

func TestTLSAdmitsOnlyWhomItShould(t *testing.T) {
	servertest.EachDriver(t, func(t *testing.T, driver string) {
		a := newAuthority(t)
		addr := a.start(driver, "--tls-auth-clients-user", "CN", "--requirepass", "p", "--user", "alice", "on", "+@all")
		testkit.Dial(t, addr) // one that never shakes hands holds up neither others nor the end
		alice := a.dial(addr, a.as("alice"))
		ask(t, alice, "ACL WHOAMI", "alice")
		ask(t, a.dial(addr, a.as("bob")), "PING", "-NOAUTH")
		ask(t, alice, "ACL LOG", `"reason" "tls-cert"`)
		wantRefused(t, "no TLS", testkit.Dial(t, addr))
		wantRefused(t, "no certificate", a.dial(addr, &tls.Config{}))
		ask(t, alice, "CONFIG SET tls-auth-clients optional", "+OK")
		ask(t, a.dial(addr, &tls.Config{}), "PING", "-NOAUTH")
		wantRefused(t, "another authority's certificate", a.dial(addr, newAuthority(t).as("alice")))

		garbler := a.dial(addr, a.as("alice"))
		ask(t, garbler, "PING", "+PONG")
		_, _ = garbler.Conn().(*tls.Conn).NetConn().Write([]byte("PING\r\n"))
		wantRefused(t, "a bad record", garbler)

		old := a.as("alice")
		old.MaxVersion = tls.VersionTLS12
		ask(t, alice, "CONFIG SET tls-ciphers ECDHE+AESGCM:!AES128", "+OK")
		c := a.dial(addr, old)
		if ask(t, c, "PING", "+PONG"); tlsState(c).CipherSuite != tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384 {
			t.Errorf("the cipher is %s", tls.CipherSuiteName(tlsState(c).CipherSuite))
		}
		ask(t, alice, "CONFIG SET tls-protocols TLSv1.3", "+OK")
		wantRefused(t, "TLS 1.2", a.dial(addr, old))
	})
}

func TestCertificatesAreReloadedWholeOrNotAtAll(t *testing.T) {
	a := newAuthority(t)
	addr := a.start("auto", "--tls-auth-clients", "no")
	wantServer := func(addr, name string) *testkit.Client {
		t.Helper()
		c := a.dial(addr, &tls.Config{})
		if ask(t, c, "PING", "+PONG"); tlsState(c).PeerCertificates[0].Subject.CommonName != name {
			t.Errorf("the certificate is not %s", name)
		}
		return c
	}
	c := wantServer(addr, "first")
	a.renewServer("second", "")
	ask(t, c, "CONFIG SET tls-cert-file "+a.path("server.crt"), "+OK")
	a.renewServer("third", "phrase")
	ask(t, c, "CONFIG SET tls-cert-file "+a.path("server.crt"), "'tls-cert-file') - Unable to update TLS configuration")
	wantServer(addr, "second")
	port := testkit.FreePort(t)
	ask(t, c, "CONFIG SET tls-key-file-pass phrase tls-port "+port, "+OK")
	wantServer("127.0.0.1:"+port, "third")
}

func TestBadTLSSettingsAreNamed(t *testing.T) {
	a := newAuthority(t)
	for _, flags := range [][]string{
		{"--tls-cert-file", "gone"}, {"--tls-key-file", a.path("ca.crt")}, {"--tls-ca-cert-file", a.path("server.key")},
		{"--tls-ca-cert-file", ""}, {"--tls-ca-cert-dir", a.dir, "--tls-ca-cert-file", ""},
		{"--tls-protocols", "SSLv3"}, {"--tls-protocols", "TLSv1.1 TLSv1.3"}, {"--tls-ciphers", "RC4"},
	} {
		srv, _ := a.newServer("net", flags...)
		if err := srv.Listen(); err == nil || !strings.Contains(err.Error(), flags[0][2:]) {
			t.Errorf("%v: %v", flags, err)
		}
	}
}

func TestReplicationOverTLS(t *testing.T) {
	a, stranger := newAuthority(t), newAuthority(t)
	primaryAddr := a.start("auto")
	primary, replica := a.dial(primaryAddr, a.as("client")), a.dial(a.start("auto", "--tls-replication", "yes"), a.as("client"))
	primary.Do("SET", "copied", strings.Repeat("x", 1<<20))
	replica.Follow(stranger.start("auto", "--tls-auth-clients", "no"))
	testkit.Eventually(t, "the stranger is refused", func() bool { return strings.Contains(replica.Info("master_link_error"), "x509") })
	replica.Follow(primaryAddr)
	replica.CatchUp(primary)
	primary.Do("SET", "streamed", strings.Repeat("x", 3<<20))
	replica.CatchUp(primary)
	if got := replica.Do("EXISTS", "copied", "streamed"); got.Int() != 2 {
		t.Errorf("the replica has %v of the keys", got)
	}
}
