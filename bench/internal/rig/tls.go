package rig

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
	"time"

	"github.com/sorreldb/sorrel/bench/internal/server"
)

// openTLSPort gives a server a new certificate, and returns what a client needs to trust it. All servers get the same
// cipher, whatever they would prefer.
func openTLSPort(s *server.Server) (netip.AddrPort, *tls.Config, error) {
	addr, err := server.FreeAddr()
	if err != nil {
		return addr, nil, err
	}
	text, err := selfSigned(addr.Addr().AsSlice())
	if err != nil {
		return addr, nil, err
	}
	file := filepath.Join(s.Dir(), "tls.pem")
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
