package cli

import (
	"cmp"
	"errors"
	"flag"
	"net"
	"os"
	"strconv"
	"time"

	"golang.org/x/term"

	"github.com/sorreldb/sorrel/internal/client"
)

type connectOptions struct {
	host, socket, url, user, password, name string
	port, db                                int
	resp3, askPassword, quiet               bool
	timeout                                 time.Duration

	tls          bool
	certificates TLSOptions
}

func (o *connectOptions) declare(flags *flag.FlagSet) {
	for name, field := range map[string]*string{
		"h": &o.host, "s": &o.socket, "u": &o.url, "user": &o.user, "a": &o.password, "pass": &o.password, "name": &o.name,
	} {
		flags.StringVar(field, name, "", "")
	}
	for name, field := range map[string]*bool{
		"2": new(bool), "3": &o.resp3, "askpass": &o.askPassword, "no-auth-warning": &o.quiet, "tls": &o.tls,
	} {
		flags.BoolVar(field, name, false, "")
	}
	o.certificates.Declare(flags, "")
	flags.IntVar(&o.port, "p", 6379, "")
	flags.IntVar(&o.db, "n", 0, "")
	flags.Func("t", "", seconds(&o.timeout))
}

// target starts from the URL, which the other flags override.
func (p *program) target() (client.Options, error) {
	t, err := client.ParseURL(cmp.Or(p.url, "redis://"))
	if err != nil {
		return t, err
	}
	host, port, _ := net.SplitHostPort(t.Addr)
	if p.given["p"] {
		port = strconv.Itoa(p.port)
	}
	if p.socket != "" {
		t.Addr, t.Unix = p.socket, true
	} else if !t.Unix {
		t.Addr = net.JoinHostPort(cmp.Or(p.host, host), port)
	}
	if p.given["n"] {
		t.DB = p.db
	}
	t.User, t.Name, t.RESP3, t.Timeout = cmp.Or(p.user, t.User), p.name, p.resp3, p.timeout
	if t.Password, err = p.choosePassword(cmp.Or(p.password, t.Password)); err != nil {
		return t, err
	}
	if p.tls || t.TLS != nil {
		t.TLS, err = p.certificates.Config()
	} else if p.certificates.NeedTLS() {
		err = errors.New("certificates and --sni need --tls, without which nothing would be encrypted")
	}
	return t, err
}

func (p *program) choosePassword(onCommandLine string) (string, error) {
	if onCommandLine != "" && !p.quiet {
		p.errOut.print("Warning: other users can see a password on the command line. Use --askpass or REDISCLI_AUTH.\n")
	}
	if !p.askPassword {
		return cmp.Or(onCommandLine, os.Getenv("REDISCLI_AUTH")), nil
	}
	if !isTerminal(p.in) {
		return "", errors.New("--askpass needs a terminal; use REDISCLI_AUTH")
	}
	p.errOut.print("Password: ")
	defer p.errOut.print("\n")
	password, err := term.ReadPassword(int(p.in.(*os.File).Fd()))
	return string(password), err
}
