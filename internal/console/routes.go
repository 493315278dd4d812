package console

import (
	"cmp"
	"embed"
	"net/http"
	"path"
)

//go:embed web
var web embed.FS

func (c *Console) routes(withConsole bool) http.Handler {
	guarded := http.NewServeMux()
	guarded.HandleFunc("GET /metrics", c.metrics)
	if withConsole {
		guarded.HandleFunc("GET /", serveFile)
		guarded.Handle("POST /api/login", endpoint(maxLoginBytes, c.logIn))
		guarded.Handle("POST /api/logout", private(c, c.logOut))
		guarded.Handle("POST /api/stats", private(c, c.stats))
		guarded.Handle("POST /api/refusals", private(c, c.refusals))
		guarded.Handle("POST /api/run", private(c, c.run))
		guarded.Handle("POST /api/terminal/run", private(c, c.runLine))
		guarded.Handle("POST /api/terminal/pushes", private(c, c.pushes))
		guarded.Handle("POST /api/terminal/reset", private(c, c.resetTerminal))
	}
	// The checks tell nothing but their status, and a load balancer may send any Host.
	all := http.NewServeMux()
	all.HandleFunc("GET /healthz", healthy)
	all.HandleFunc("GET /readyz", c.ready)
	all.Handle("/", c.checkHost(http.NewCrossOriginProtection().Handler(guarded)))
	return withPolicy(all)
}

func serveFile(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.URL.Path[1:], "index.html")
	content, err := web.ReadFile("web/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	// Not package mime's, which are the machine's: a browser runs no module that has the wrong one.
	types := map[string]string{".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
	respond(w, http.StatusOK, types[path.Ext(name)]+"; charset=utf-8", content)
}
