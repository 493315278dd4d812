package server

import (
	"crypto/tls"
	"crypto/x509"
	"net"

	"github.com/sorreldb/sorrel/internal/config"
)

// ListenBeside binds another port on the bind addresses, for a protocol that the caller serves.
func ListenBeside(cfg *config.Values, port int) ([]net.Listener, error) {
	open, _, err := listenOnEach(cfg.Bind, port)
	return open, err
}

// MutualTLS returns the configuration for both ends of a connection between servers. Each shows tls-cert-file, and
// takes any certificate from its authorities, whatever the name in it.
func MutualTLS(cfg *config.Values) (*tls.Config, error) {
	certificate, err := loadCertificate(cfg)
	if err != nil {
		return nil, err
	}
	authorities, err := loadAuthorities(cfg)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		Certificates: []tls.Certificate{certificate}, ClientAuth: tls.RequireAnyClientCert,
		MinVersion: tls.VersionTLS13, SessionTicketsDisabled: true,
		InsecureSkipVerify: true, // VerifyConnection does all of that but the name
		VerifyConnection:   issuedBy(authorities),
	}, nil
}

// issuedBy returns a check that the other end has a certificate from some authorities.
func issuedBy(authorities *x509.CertPool) func(tls.ConnectionState) error {
	return func(state tls.ConnectionState) error {
		options := x509.VerifyOptions{Roots: authorities, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}}
		for _, issuer := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(issuer)
		}
		_, err := state.PeerCertificates[0].Verify(options)
		return err
	}
}

// ClientTLS returns the configuration of tls-port as it is now, or nil.
func (s *Server) ClientTLS() *tls.Config { return s.listeners.tls.Load() }
