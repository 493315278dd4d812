package console

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
)

const (
	maxLoginBytes   = 16 << 10
	maxRequestBytes = 4 << 20
)

// A failure is an error with its HTTP status.
type failure struct {
	status  int
	message string
}

func (f failure) Error() string { return f.message }

var errLoggedOut = failure{http.StatusUnauthorized, "Your session has ended. Log in again."}

func statusOf(err error) int {
	if f, ok := errors.AsType[failure](err); ok {
		return f.status
	}
	return http.StatusServiceUnavailable
}

// refusalOf rewords the reason that a session was not admitted.
func refusalOf(err error) error {
	if strings.HasPrefix(err.Error(), "DENIED") {
		return failure{http.StatusForbidden, "Sorrel is in protected mode: while it has no password, it serves only its own machine. " +
			"Set requirepass, or turn protected-mode off."}
	}
	return err
}

// endpoint serves a function in JSON. No form can send that type, and another site's script would need our consent.
func endpoint[Request any](maxBytes int64, serve func(*http.Request, Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if r.Header.Get("Content-Type") != "application/json" {
			answer(w, nil, failure{http.StatusUnsupportedMediaType, "The request must be application/json."})
			return
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBytes))
		if err != nil {
			answer(w, nil, failure{http.StatusRequestEntityTooLarge, "The request is too large for the console, or was cut short."})
			return
		}
		if err := json.Unmarshal(body, &request); err != nil {
			answer(w, nil, failure{http.StatusBadRequest, err.Error()})
			return
		}
		response, err := serve(r, request)
		answer(w, response, err)
	}
}

func answer(w http.ResponseWriter, response any, err error) {
	status := http.StatusOK
	if err != nil {
		status, response = statusOf(err), map[string]string{"error": err.Error()}
	}
	body, _ := json.Marshal(response) // it is made of strings, integers and booleans
	respond(w, status, "application/json", body)
}

// private is an endpoint for those who have logged in. The context ends with the request or the login.
func private[Request any](c *Console, serve func(context.Context, *login, Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		l := c.logins.use(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if l == nil {
			answer(w, nil, errLoggedOut)
			return
		}
		select {
		case l.requests <- struct{}{}:
			defer func() { <-l.requests }()
		default:
			answer(w, nil, failure{http.StatusTooManyRequests, "Too many of your requests are waiting for the server."})
			return
		}
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(l.over, cancel)()
		endpoint(maxRequestBytes, func(_ *http.Request, request Request) (any, error) { return serve(ctx, l, request) })(w, r)
	}
}

type credentials struct{ User, Password byteString }

func (c *Console) logIn(r *http.Request, given credentials) (any, error) {
	peer := c.peerOf(r)
	session, err := c.authenticate(r.Context(), peer, "", string(given.User), string(given.Password))
	if err != nil {
		return nil, err
	}
	c.introduce(r.Context(), session, false)
	l := newLogin(peer, session)
	c.logger.Info("Logged in to the console", "user", l.peer.User, "addr", peer.Addr)
	cfg := c.config.Current()
	return map[string]any{"token": c.logins.add(l), "user": byteString(l.peer.User), "databases": cfg.Databases, "cluster": cfg.Cluster.Enabled}, nil
}

func (c *Console) logOut(_ context.Context, l *login, _ struct{}) (any, error) {
	l.end()
	return true, nil
}
