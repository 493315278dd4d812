package console

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sorreldb/sorrel/internal/server"
)

// contentPolicy allows only the page's own files. Trusted types make the browser refuse innerHTML altogether.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func withPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// checkHost stops DNS rebinding, in which another site points a name of its own at this server.
func (c *Console) checkHost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.ToLower(strings.TrimSuffix((&url.URL{Host: r.Host}).Hostname(), "."))
		_, notAddress := netip.ParseAddr(name)
		if notAddress != nil && name != "localhost" && name != c.hostname && !slices.Contains(c.config.Current().HTTP.Hosts, name) {
			http.Error(w, "This host name is not in Sorrel's http-hosts setting. Add it there, or use an IP address.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// peerOf describes who has sent a request. One that a proxy has passed on is remote, wherever the proxy runs.
func (c *Console) peerOf(r *http.Request) server.SessionOptions {
	addr, _ := netip.ParseAddrPort(r.RemoteAddr) // the zero value is not a loopback address
	proxied := slices.ContainsFunc([]string{"Forwarded", "X-Forwarded-For", "X-Real-Ip"}, func(name string) bool { return r.Header[name] != nil })
	peer := server.SessionOptions{Addr: r.RemoteAddr, Remote: proxied || !addr.Addr().IsLoopback()}
	if r.TLS != nil && len(r.TLS.VerifiedChains) > 0 && c.config.Current().TLS.AuthClientsUser == "CN" {
		peer.User = r.TLS.VerifiedChains[0][0].Subject.CommonName
	}
	return peer
}

func respond(w http.ResponseWriter, status int, contentType string, body []byte) {
	// A command may have waited for any time. If either of these fails, the client has gone.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTimeout))
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
