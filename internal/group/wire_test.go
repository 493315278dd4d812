package group

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/sorreldb/sorrel/internal/testkit"
)

// memoryConn reads what it is given, and keeps what is written.
type memoryConn struct {
	net.Conn
	in      io.Reader
	written bytes.Buffer
}

func (c *memoryConn) Read(p []byte) (int, error)     { return c.in.Read(p) }
func (c *memoryConn) Write(p []byte) (int, error)    { return c.written.Write(p) }
func (*memoryConn) SetDeadline(time.Time) error      { return nil }
func (*memoryConn) SetReadDeadline(time.Time) error  { return nil }
func (*memoryConn) SetWriteDeadline(time.Time) error { return nil }

// greeted is a reader whose first read has one end answer the other's greeting.
type greeted func() io.Reader

func (g *greeted) Read(p []byte) (int, error) {
	r := (*g)()
	*g = func() io.Reader { return r }
	return r.Read(p)
}

// wirePair returns the two ends of a connection, with the bytes that the first writes and those that the second reads.
func wirePair(t *testing.T, acceptorSecret string) (dialler, acceptor *wire, sent, incoming *bytes.Buffer) {
	near, far, incoming := new(memoryConn), new(memoryConn), new(bytes.Buffer)
	far.in = incoming
	near.in = new(greeted(func() io.Reader {
		incoming.Write(near.written.Next(near.written.Len()))
		var err error
		acceptor, err = shakeHands(far, acceptorSecret, false, time.Second)
		must(t, err)
		return &far.written
	}))
	dialler, err := shakeHands(near, testSecret, true, time.Second)
	must(t, err)
	return dialler, acceptor, &near.written, incoming
}

func TestWireTakesEachPacketOnceAndUnchanged(t *testing.T) {
	other, _, otherSent, _ := wirePair(t, testSecret)
	must(t, other.send([]byte("hello")))
	for name, c := range map[string]struct {
		secret string
		alter  func(packet []byte) []byte
		opens  int
	}{
		"as sent":        {testSecret, slices.Clone[[]byte], 1},
		"twice":          {testSecret, func(p []byte) []byte { return slices.Concat(p, p) }, 1},
		"another secret": {"another", slices.Clone[[]byte], 0},
		"another's":      {testSecret, func([]byte) []byte { return otherSent.Bytes() }, 0},
		"flipped":        {testSecret, func(p []byte) []byte { return slices.Concat(p[:5], []byte{p[5] ^ 1}, p[6:]) }, 0},
		"huge":           {testSecret, func([]byte) []byte { return []byte{0, 0, 0, 1} }, 0},
	} {
		dialler, acceptor, sent, incoming := wirePair(t, c.secret)
		must(t, dialler.send([]byte("hello")))
		if bytes.Contains(sent.Bytes(), []byte("hello")) {
			t.Error("a packet travels in the clear")
		}
		incoming.Write(c.alter(sent.Bytes()))
		opened := 0
		packet, err := acceptor.receive()
		for ; string(packet) == "hello"; packet, err = acceptor.receive() {
			opened++
		}
		if opened != c.opens || errors.Is(err, errWrongSecret) == (name == "as sent") {
			t.Errorf("%s: %d opened, and then %v", name, opened, err)
		}
	}
}

func TestWireChangesItsKey(t *testing.T) {
	dialler, acceptor, sent, incoming := wirePair(t, testSecret)
	for range packetsPerKey + 2 {
		must(t, dialler.send(nil))
	}
	incoming.Write(sent.Bytes())
	for range packetsPerKey + 2 {
		_, err := acceptor.receive()
		must(t, err)
	}
}

func FuzzWire(f *testing.F) {
	f.Add([]byte(wireMagic + "0123456789abcdef0123456789abcdef\x00\x00\x00\x000123456789abcdef"))
	f.Fuzz(func(t *testing.T, input []byte) {
		if w, err := shakeHands(&memoryConn{in: bytes.NewReader(input)}, testSecret, false, time.Second); err == nil {
			if _, err := w.receive(); err == nil {
				t.Error("a packet was taken without the secret")
			}
		}
	})
}

// tlsFlags makes a certificate that is its own authority.
func tlsFlags(t *testing.T) []string {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	path := filepath.Join(t.TempDir(), "node.pem")
	must(t, os.WriteFile(path, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), 0o600))
	return []string{"--group-tls", "yes", "--tls-cert-file", path, "--tls-key-file", path, "--tls-ca-cert-file", path}
}

func TestOnlyNodesWithTheSecretAndACertificateAreHeard(t *testing.T) {
	t.Parallel()
	g := startGroup(t, 3, tlsFlags(t)...)
	g.do("SET", "key", "1")
	g.sees(g.follower(), `"1"`, "GET", "key")
	m := g.machines[0]
	for _, flags := range [][]string{{"--group-secret", "another of sixteen characters"}, {"--group-tls", "no"}, tlsFlags(t)} {
		stranger, err := NewClient(g.settings(m, flags...).Current())
		must(t, err)
		if _, err := stranger.Status(t.Context(), m.Address); err == nil {
			t.Errorf("a client with %q was answered", flags)
		}
	}
	testkit.Eventually(t, "the node has said why", func() bool { return bytes.Contains([]byte(g.log.String()), []byte("another group-secret")) })
}
