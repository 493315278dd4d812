package config

import (
	"errors"
	"strings"
)

// HTTP is the http-* settings.
type HTTP struct {
	Port        int    // 0 means no HTTP listener
	TLS         string // auto, yes or no
	Console     bool
	Hosts       []string // in lower case
	MetricsUser string
}

// httpSettings are for the metrics, the health checks and the web console.
var httpSettings = []*setting{
	{name: "http-port", kind: portNumber, def: "0", flags: immutable,
		field: func(v *Values) any { return &v.HTTP.Port },
		help:  "Port for the metrics, the health checks and the web console, on the addresses of `bind`; 0 turns them off. Sorrel only."},
	{name: "http-tls", kind: enum("auto", "yes", "no"), def: "auto", flags: immutable,
		field: func(v *Values) any { return &v.HTTP.TLS },
		help:  "Serve HTTPS with the `tls-*` settings; `auto` does if there is a `tls-port` and no `port`. Sorrel only."},
	{name: "http-console", kind: boolean, def: "yes", flags: immutable,
		field: func(v *Values) any { return &v.HTTP.Console },
		help:  "Serve the web console on `http-port`. Sorrel only."},
	{name: "http-hosts", kind: hostNames,
		field: func(v *Values) any { return &v.HTTP.Hosts },
		help:  "Names by which `http-port` may be reached, besides IP addresses, `localhost` and the machine's own. Sorrel only."},
	{name: "http-metrics-user", kind: plainText,
		field: func(v *Values) any { return &v.HTTP.MetricsUser },
		help:  "User as whom a request for `/metrics` runs if it has no password. Sorrel only."},
}

var hostNames = list("host names", func(args []string, _ string) (string, error) {
	for _, arg := range args {
		if !consistsOf(arg, alphanumeric+"-._") {
			return "", errors.New("a host name has only letters, digits, hyphens, underscores and dots, and no port")
		}
	}
	return strings.ToLower(strings.Join(strings.Fields(strings.Join(args, " ")), " ")), nil
})
