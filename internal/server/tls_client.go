package server

import (
	"crypto/tls"
	"fmt"
)

// PrimaryTLS returns the configuration for a link to a primary. As in Redis, the primary must have a certificate from
// one of the configured authorities, in any name.
func (h host) PrimaryTLS() (_ *tls.Config, err error) {
	cfg := *h.server.config.Current()
	if own := cfg.Replication; own.CertFile != "" {
		cfg.TLS.CertFile, cfg.TLS.KeyFile, cfg.TLS.KeyFilePass = own.CertFile, own.KeyFile, own.KeyFilePass
	}
	roots, err := loadAuthorities(&cfg)
	if err != nil {
		return nil, fmt.Errorf("tls-replication needs authorities to check the primary by: %w", err)
	}
	c := &tls.Config{InsecureSkipVerify: true, VerifyConnection: issuedBy(roots)}
	if cfg.TLS.CertFile != "" {
		certificate, err := loadCertificate(&cfg)
		if err != nil {
			return nil, err
		}
		c.Certificates = []tls.Certificate{certificate}
	}
	if c.CipherSuites, err = parseCiphers(cfg.TLS.Ciphers); err != nil {
		return nil, err
	}
	c.MinVersion, c.MaxVersion, err = parseProtocols(cfg.TLS.Protocols)
	return c, err
}
