package client

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Options says where a server is, and how to start a session with it.
type Options struct {
	// Addr is host:port, or a socket's path if Unix is set.
	Addr string
	Unix bool
	// TLS is nil for none. Its ServerName defaults to Addr's host.
	TLS *tls.Config
	// Timeout bounds connecting and logging in, unless it is 0.
	Timeout time.Duration

	// User is empty for the default user. With neither that nor a Password there is no login.
	User, Password string
	DB             int
	Name           string
	RESP3          bool
}

// ParseURL reads redis://[[user:]password@]host[:port][/db], the same with rediss for TLS, or unix://[login@]/path[?db=n].
// Its errors do not quote the URL, which may hold a password.
func ParseURL(text string) (o Options, err error) {
	u, err := url.Parse(text)
	if err != nil || u.Opaque != "" || u.Fragment != "" {
		return o, errors.New("the URL is malformed; punctuation in a password must be written as %XX")
	}
	db := u.Query().Get("db")
	switch u.Scheme {
	case "rediss", "valkeys":
		o.TLS = &tls.Config{}
		fallthrough
	case "redis", "valkey":
		o.Addr = net.JoinHostPort(cmp.Or(u.Hostname(), "127.0.0.1"), cmp.Or(u.Port(), "6379"))
		db = cmp.Or(strings.TrimPrefix(u.Path, "/"), db)
	case "unix":
		if o.Addr, o.Unix = u.Path, true; u.Host != "" || u.Path == "" {
			return Options{}, errors.New("a socket's URL is unix:///path")
		}
	default:
		return o, errors.New("the URL must start with redis://, rediss:// or unix://")
	}
	if o.DB, err = strconv.Atoi(cmp.Or(db, "0")); err != nil || o.DB < 0 {
		return Options{}, errors.New("the URL's database is not a number")
	}
	if password, both := u.User.Password(); both {
		o.User, o.Password = u.User.Username(), password
	} else {
		o.Password = u.User.Username()
	}
	return o, nil
}

// greeting returns the commands that start a session.
func (o *Options) greeting() (commands [][]string) {
	if o.User != "" {
		commands = append(commands, []string{"AUTH", o.User, o.Password})
	} else if o.Password != "" {
		commands = append(commands, []string{"AUTH", o.Password})
	}
	if o.RESP3 {
		commands = append(commands, []string{"HELLO", "3"})
	}
	if o.DB != 0 {
		commands = append(commands, []string{"SELECT", strconv.Itoa(o.DB)})
	}
	if o.Name != "" {
		commands = append(commands, []string{"CLIENT", "SETNAME", o.Name})
	}
	return commands
}
