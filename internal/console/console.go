package console

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sorreldb/sorrel/internal/config"
	"github.com/sorreldb/sorrel/internal/server"
)

const (
	maxHeaderBytes = 16 << 10
	headerTimeout  = 10 * time.Second
	// transferTimeout is for reading a request, and again for writing its response.
	transferTimeout = time.Minute
	idleTimeout     = 2 * time.Minute
)

// Options configures a Console.
type Options struct {
	Server *server.Server
	Config *config.Store
	Logger *slog.Logger
	// Now is the clock that logins expire by. It defaults to time.Now.
	Now func() time.Time
}

// Console is what listens on http-port.
type Console struct {
	server   *server.Server
	config   *config.Store
	logger   *slog.Logger
	hostname string
	logins   logins

	http        *http.Server // nil if there is no http-port
	connections atomic.Int64
	stop        context.CancelFunc
	background  sync.WaitGroup

	mu        sync.Mutex
	listeners []net.Listener
	closed    bool
}

// Start serves http-port, if it is set, until Close. The server must be listening.
func Start(o Options) (*Console, error) {
	cfg := o.Config.Current()
	c := &Console{server: o.Server, config: o.Config, logger: o.Logger, logins: logins{now: o.Now}}
	if cfg.HTTP.Port == 0 {
		return c, nil
	}
	if o.Now == nil {
		c.logins.now = time.Now
	}
	hostname, _ := os.Hostname() // without one, only the other names are accepted
	c.hostname = strings.ToLower(hostname)
	ctx, stop := context.WithCancel(context.Background())
	c.stop, c.http = stop, &http.Server{
		Handler: c.routes(cfg.HTTP.Console), ConnState: c.count, MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: transferTimeout, WriteTimeout: transferTimeout, IdleTimeout: idleTimeout,
		ErrorLog: slog.NewLogLogger(o.Logger.Handler(), slog.LevelDebug),
	}
	if err := c.listen(cfg); err != nil {
		stop()
		return nil, err
	}
	o.Config.OnChange(c.rebind)
	c.background.Go(func() { c.logins.sweep(ctx) })
	return c, nil
}

// Close stops listening, and ends every request and login.
func (c *Console) Close() {
	if c.http == nil {
		return
	}
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	_ = c.http.Close() // fails only on a listener that is closed already
	c.stop()
	c.background.Wait()
}
