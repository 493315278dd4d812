package console

import (
	"io"
	"net/http"

	"github.com/sorreldb/sorrel/internal/metrics"
	"github.com/sorreldb/sorrel/internal/resp"
)

func healthy(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }

func (c *Console) ready(w http.ResponseWriter, r *http.Request) {
	if err := c.server.Unready(); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	healthy(w, r)
}

// metrics is a client like any other, so a server with a password shows nothing without one.
func (c *Console) metrics(w http.ResponseWriter, r *http.Request) {
	text, err := c.scrape(r)
	if err == nil {
		respond(w, http.StatusOK, metrics.ContentType, text)
		return
	}
	if statusOf(err) == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="Sorrel metrics", charset="UTF-8"`)
	}
	http.Error(w, err.Error(), statusOf(err))
}

func (c *Console) scrape(r *http.Request) ([]byte, error) {
	user, password, _ := r.BasicAuth()
	session, err := c.authenticate(r.Context(), c.peerOf(r), c.config.Current().HTTP.MetricsUser, user, password)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	info, histograms, err := c.readStats(r.Context(), session)
	if err != nil {
		return nil, err
	}
	if info.Kind == resp.KindError {
		return nil, failure{http.StatusForbidden, info.Text}
	}
	return metrics.Render(textOf(info), histograms), nil
}
