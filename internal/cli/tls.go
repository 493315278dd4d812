package cli

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

// TLSOptions are the flags that say whom a client trusts, and who it is.
type TLSOptions struct {
	prefix                                   string
	insecure                                 bool
	caFile, caDir, certFile, keyFile, server string
}

// Declare adds the flags, each with a prefix.
func (o *TLSOptions) Declare(flags *flag.FlagSet, prefix string) {
	o.prefix = prefix
	for name, field := range map[string]*string{"cacert": &o.caFile, "cacertdir": &o.caDir, "cert": &o.certFile, "key": &o.keyFile, "sni": &o.server} {
		flags.StringVar(field, prefix+name, "", "")
	}
	flags.BoolVar(&o.insecure, prefix+"insecure", false, "")
}

// NeedTLS reports whether any option was given that is pointless without it.
func (o *TLSOptions) NeedTLS() bool { return o.caFile+o.caDir+o.certFile+o.keyFile+o.server != "" }

// Config returns the configuration that the options describe.
func (o *TLSOptions) Config() (c *tls.Config, err error) {
	c = &tls.Config{ServerName: o.server, InsecureSkipVerify: o.insecure}
	if o.certFile != "" || o.keyFile != "" {
		pair, err := tls.LoadX509KeyPair(o.certFile, cmp.Or(o.keyFile, o.certFile))
		if err != nil {
			return nil, fmt.Errorf("--%scert and --%[1]skey: %w", o.prefix, err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	if o.caFile != "" || o.caDir != "" {
		c.RootCAs, err = o.authorities()
	}
	return c, err
}

func (o *TLSOptions) authorities() (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	if o.caFile != "" {
		text, err := os.ReadFile(o.caFile)
		if err != nil {
			return nil, fmt.Errorf("--%scacert: %w", o.prefix, err)
		}
		pool.AppendCertsFromPEM(text)
	}
	if o.caDir != "" {
		entries, err := os.ReadDir(o.caDir)
		if err != nil {
			return nil, fmt.Errorf("--%scacertdir: %w", o.prefix, err)
		}
		for _, entry := range entries {
			if text, err := os.ReadFile(filepath.Join(o.caDir, entry.Name())); err == nil { // it may hold other things too
				pool.AppendCertsFromPEM(text)
			}
		}
	}
	if pool.Equal(x509.NewCertPool()) {
		return nil, fmt.Errorf("%s holds no certificate in PEM", cmp.Or(o.caFile, o.caDir))
	}
	return pool, nil
}
