package server

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/youmark/pkcs8"

	"github.com/sorreldb/sorrel/internal/config"
)

// loadTLS reads the files that the tls-* settings name. It returns nil if there is no tls-port.
func loadTLS(cfg *config.Values) (*tls.Config, error) {
	if cfg.TLSPort == 0 {
		return nil, nil
	}
	c := &tls.Config{SessionTicketsDisabled: !cfg.TLS.SessionCaching, DynamicRecordSizingDisabled: true}
	certificate, err := loadCertificate(cfg)
	if err != nil {
		return nil, err
	}
	c.Certificates = []tls.Certificate{certificate}
	if c.MinVersion, c.MaxVersion, err = parseProtocols(cfg.TLS.Protocols); err != nil {
		return nil, err
	}
	if c.CipherSuites, err = parseCiphers(cfg.TLS.Ciphers); err != nil {
		return nil, err
	}
	if cfg.TLS.AuthClients == "no" {
		return c, nil
	}
	if c.ClientAuth = tls.RequireAndVerifyClientCert; cfg.TLS.AuthClients == "optional" {
		c.ClientAuth = tls.VerifyClientCertIfGiven
	}
	c.ClientCAs, err = loadAuthorities(cfg)
	return c, err
}

func loadCertificate(cfg *config.Values) (none tls.Certificate, _ error) {
	if cfg.TLS.CertFile == "" || cfg.TLS.KeyFile == "" {
		return none, errors.New("tls-port needs tls-cert-file and tls-key-file")
	}
	chain, err := readPEM(cfg.Path(cfg.TLS.CertFile))
	if err != nil {
		return none, fmt.Errorf("reading tls-cert-file: %w", err)
	}
	key, err := readPEM(cfg.Path(cfg.TLS.KeyFile))
	if err != nil {
		return none, fmt.Errorf("reading tls-key-file: %w", err)
	}
	if key, err = decryptKey(key, []byte(cfg.TLS.KeyFilePass)); err != nil {
		return none, fmt.Errorf("decrypting tls-key-file with tls-key-file-pass: %w", err)
	}
	certificate, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return none, fmt.Errorf("using tls-cert-file %q with tls-key-file %q: %w", cfg.TLS.CertFile, cfg.TLS.KeyFile, err)
	}
	return certificate, nil
}

// readPEM drops a byte order mark, which OpenSSL skips and package pem does not.
func readPEM(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}

// decryptKey returns PEM text as it is, unless it holds an encrypted key.
func decryptKey(text, passphrase []byte) ([]byte, error) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		var der []byte
		var err error
		switch {
		case block.Type == "ENCRYPTED PRIVATE KEY":
			var key any
			if key, err = pkcs8.ParsePKCS8PrivateKey(block.Bytes, passphrase); err == nil {
				der, err = x509.MarshalPKCS8PrivateKey(key)
			}
		case x509.IsEncryptedPEMBlock(block): //nolint:staticcheck // what OpenSSL wrote before version 3
			der, err = x509.DecryptPEMBlock(block, passphrase) //nolint:staticcheck // likewise
		default:
			continue
		}
		return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), err
	}
	return text, nil
}

// loadAuthorities never falls back on the system's, who would let in anyone with a public certificate.
func loadAuthorities(cfg *config.Values) (*x509.CertPool, error) {
	pool, found := x509.NewCertPool(), false
	if cfg.TLS.CACertFile != "" {
		text, err := readPEM(cfg.Path(cfg.TLS.CACertFile))
		if err != nil {
			return nil, fmt.Errorf("reading tls-ca-cert-file: %w", err)
		}
		if found = pool.AppendCertsFromPEM(text); !found {
			return nil, fmt.Errorf("tls-ca-cert-file %q holds no certificate in PEM form", cfg.TLS.CACertFile)
		}
	}
	if dir := cfg.Path(cfg.TLS.CACertDir); dir != "" {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, fmt.Errorf("reading tls-ca-cert-dir: %w", err)
		}
		for _, entry := range entries {
			// OpenSSL trusts only the names that "openssl rehash" makes, so other files there may not be meant.
			if hashed, _ := filepath.Match(strings.Repeat("[0-9a-f]", 8)+".[0-9]*", entry.Name()); hashed {
				text, err := readPEM(filepath.Join(dir, entry.Name()))
				found = err == nil && pool.AppendCertsFromPEM(text) || found
			}
		}
	}
	if !found {
		return nil, errors.New("tls-auth-clients needs tls-ca-cert-file, or a tls-ca-cert-dir prepared by openssl rehash; " +
			"set it to no to ask clients for no certificate")
	}
	return pool, nil
}

func parseProtocols(text string) (oldest, newest uint16, _ error) {
	names := []string{"tlsv1", "tlsv1.1", "tlsv1.2", "tlsv1.3"}
	var versions []uint16
	for name := range strings.FieldsSeq(cmp.Or(strings.TrimSpace(text), "TLSv1.2 TLSv1.3")) {
		i := slices.Index(names, strings.ToLower(name))
		if i < 0 {
			return 0, 0, fmt.Errorf("tls-protocols has %q; use any of TLSv1, TLSv1.1, TLSv1.2 and TLSv1.3", name)
		}
		versions = append(versions, tls.VersionTLS10+uint16(i))
	}
	slices.Sort(versions)
	versions = slices.Compact(versions)
	if oldest, newest = versions[0], versions[len(versions)-1]; int(newest-oldest) >= len(versions) {
		return 0, 0, errors.New("tls-protocols skips a version between two that it allows")
	}
	return oldest, newest, nil
}

// parseCiphers reads a list in OpenSSL's form. An item is a name, parts of names joined by "+", or a word for all, and
// one after "!" or "-" is left out. Like OpenSSL, it passes over what it does not know.
func parseCiphers(text string) ([]uint16, error) {
	if text == "" {
		return nil, nil
	}
	items := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(":, ", r) })
	var chosen []uint16
	for _, suite := range tls.CipherSuites() {
		name := openSSLName(suite.Name)
		wants := func(item string) bool { return selectsCipher(item, name) }
		bans := func(item string) bool { return (item[0] == '!' || item[0] == '-') && selectsCipher(item[1:], name) }
		if strings.HasPrefix(name, "ECDHE") && slices.ContainsFunc(items, wants) && !slices.ContainsFunc(items, bans) {
			chosen = append(chosen, suite.ID)
		}
	}
	if chosen == nil {
		return nil, errors.New("tls-ciphers allows no cipher that Sorrel has, such as ECDHE-RSA-AES128-GCM-SHA256")
	}
	return chosen, nil
}

func openSSLName(standard string) string {
	name := strings.NewReplacer("TLS_", "", "WITH_", "", "AES_", "AES", "CBC_", "", "POLY1305_SHA256", "POLY1305").Replace(standard)
	return strings.ReplaceAll(name, "_", "-")
}

func selectsCipher(item, name string) bool {
	// RSA alone means RSA key exchange, which no cipher here has.
	parts := strings.Split(strings.NewReplacer("RSA", "aRSA", "GCM", "AESGCM").Replace(name), "-")
	parts = append(parts, "DEFAULT", "ALL", "HIGH", "EECDH", "ECDH", "kEECDH", "kECDHE")
	if strings.Contains(name, "AES") {
		parts = append(parts, "AES")
	}
	if strings.HasSuffix(name, "SHA") {
		parts = append(parts, "SHA1")
	}
	return item == name || !slices.ContainsFunc(strings.Split(item, "+"), func(part string) bool { return !slices.Contains(parts, part) })
}
