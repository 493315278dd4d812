package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/bench/internal/load"
	"github.com/sorreldb/sorrel/bench/internal/resp"
	"github.com/sorreldb/sorrel/bench/internal/server"
	"github.com/sorreldb/sorrel/bench/internal/template"
)

// The first workload is there for the others to be compared with.
func secureWorkloads() []workload {
	const get = "GET key:{key}"
	limited, encrypted, encryptedOneByOne := pipelined, pipelined, unpipelined
	limited.rules = "~session:* ~cart:* ~key:* +@read +@write -@dangerous"
	encrypted.tls, encryptedOneByOne.tls = true, true
	return []workload{
		{"get", texts, get, pipelined, noNulls},
		{"get-acl", texts, get, limited, noNulls},
		{"get-tls", texts, get, encrypted, noNulls},
		{"set-tls", texts, texts.fill, encrypted, noNulls},
		{"get-tls-unpipelined", texts, get, encryptedOneByOne, noNulls},
		{"get-tls-100kb", values100KB, get, encryptedOneByOne, noNulls},
	}
}

// connect opens a workload's connections, with TLS or as a limited user if it asks.
func (b *bench) connect(s *server.Server, c clients, stream []template.Batch) (_ *load.Generator, err error) {
	addr, config := s.Addr, (*tls.Config)(nil)
	if c.tls {
		if addr, config, err = openTLSPort(s, b.specs[0].TempDir); err != nil {
			return nil, err
		}
	}
	g, err := load.Connect(addr, c.conns, stream)
	if err != nil {
		return nil, err
	}
	if c.tls {
		err = g.Secure(config)
	}
	if err == nil && c.rules != "" {
		if _, err = s.Do(strings.Fields("ACL SETUSER bench on nopass " + c.rules)...); err == nil {
			err = g.Greet(resp.AppendCommand(nil, "AUTH", "bench", "any"))
		}
	}
	if err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

// openTLSPort gives a server a new certificate, and returns what a client needs to trust it. All servers get the same
// cipher, whatever they would prefer.
func openTLSPort(s *server.Server, dir string) (netip.AddrPort, *tls.Config, error) {
	addr, err := server.FreeAddr()
	if err != nil {
		return addr, nil, err
	}
	text, err := selfSigned(addr.Addr().AsSlice())
	if err != nil {
		return addr, nil, err
	}
	file := filepath.Join(dir, "tls.pem")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return addr, nil, err
	}
	config := &tls.Config{ServerName: addr.Addr().String(), RootCAs: x509.NewCertPool(), DynamicRecordSizingDisabled: true}
	config.RootCAs.AppendCertsFromPEM(text)
	_, err = s.Do("CONFIG", "SET", "tls-cert-file", file, "tls-key-file", file, "tls-auth-clients", "no",
		"tls-ciphersuites", "TLS_AES_128_GCM_SHA256", "tls-port", strconv.Itoa(int(addr.Port())))
	return addr, config, err
}

// selfSigned returns a certificate and its key, in PEM form.
func selfSigned(ip net.IP) ([]byte, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	facts := &x509.Certificate{IPAddresses: []net.IP{ip}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, facts, facts, public, private)
	if err != nil {
		return nil, err
	}
	key, err := x509.MarshalPKCS8PrivateKey(private)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	return append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), err
}
