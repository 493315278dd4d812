// Package console serves http-port: the metrics, the health checks and the web console.
//
// The server's side knows no data type and grants nothing. It passes commands from the page to in-process sessions of
// the user who has logged in, so that ACL, durability and limits are those of any client.
//
//	console.go, listen.go  start, stop and listeners
//	routes.go, guard.go    what is served, and to whom
//	probes.go              /metrics, /healthz and /readyz
//	logins.go, login.go    who has logged in, and the sessions that each has
//	api*.go, wire.go       the page's requests, and how bytes and replies travel as JSON
//	web/                   the page: JavaScript modules that are embedded as they are, and that tsc checks
//
// A login is a token that the page sends in a header. A cookie would also go to every other port of the host.
package console
