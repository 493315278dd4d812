package command

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/keycmd"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/migrate"
	"github.com/sorreldb/sorrel/internal/number"
)

const (
	migrateKeyAt, migrateOptionsAt = 3, 6

	errMigrateKeys handler.Error = "ERR When using MIGRATE KEYS option, the key argument must be set to the empty string"
)

func migrateCommands() []Command {
	const use = spec.RW | spec.Access | spec.Delete
	return []Command{{Run: onServer(migrateKeys), Spec: spec.Spec{Name: "migrate", Arity: -6, Flags: spec.Write, Group: spec.Generic, Since: "2.6.0",
		ACL: spec.CatDangerous, Tips: "nondeterministic_output",
		Keys: []spec.KeySpec{
			spec.Key(migrateKeyAt, use).LocatedBy(locateMigratedKey),
			spec.KeysAfter("KEYS", -2, 0, use|spec.Incomplete).LocatedBy(locateMigratedKeys),
		},
		Syntax: `host port:int key-selector=(key | empty-string="") destination-db:int timeout:int [COPY@3.0] [REPLACE@3.0] ` +
			`[authentication=(AUTH auth<password>@4.0.7 | AUTH2 auth2=(username password)@6.0)] [KEYS keys<key>:key...@3.0.6]`,
		Summary: "Move keys to another server.", Complexity: "O(N) in the size of the values; only the keys concerned wait for the target"}}}
}

// keysOption returns the position of MIGRATE's KEYS, or 0.
func keysOption(args [][]byte) int {
	for i := migrateOptionsAt; i < len(args); i++ {
		switch {
		case handler.Is(args[i], "keys"):
			return i
		case handler.Is(args[i], "auth"):
			i++
		case handler.Is(args[i], "auth2"):
			i += 2
		}
	}
	return 0
}

func locateMigratedKey(args [][]byte) (first, last int) {
	if at := keysOption(args); at != 0 && at+1 < len(args) {
		return 0, 0
	}
	return migrateKeyAt, migrateKeyAt
}

func locateMigratedKeys(args [][]byte) (first, last int) {
	if at := keysOption(args); at != 0 && len(args[migrateKeyAt]) == 0 {
		return at + 1, len(args) - 1
	}
	return 0, 0
}

// isMigrateSecret reports whether args[i] follows AUTH, or is one of the two words after AUTH2.
func isMigrateSecret(args [][]byte, i int) bool {
	return i > migrateOptionsAt && (handler.Is(args[i-1], "auth") || handler.Is(args[i-1], "auth2") || handler.Is(args[i-2], "auth2"))
}

// migration is what a MIGRATE asks for.
type migration struct {
	target        migrate.Target
	db            int64
	timeout       time.Duration
	keep, replace bool
	noKeys        bool // KEYS is the last word
}

func parseMigration(c *Call) (m migration, err error) {
	m.target.Host, m.target.Port = string(c.Args[1]), string(c.Args[2])
	for rest := c.Args[migrateOptionsAt:]; len(rest) > 0; rest = rest[1:] {
		switch t := &m.target; {
		case handler.Is(rest[0], "copy"):
			m.keep = true
		case handler.Is(rest[0], "replace"):
			m.replace = true
		case handler.Is(rest[0], "auth") && len(rest) > 1:
			t.Login, t.User, t.Password, rest = 1, "", string(rest[1]), rest[1:]
		case handler.Is(rest[0], "auth2") && len(rest) > 2:
			t.Login, t.User, t.Password, rest = 2, string(rest[1]), string(rest[2]), rest[2:]
		case !handler.Is(rest[0], "keys"):
			return m, handler.ErrSyntax
		case len(c.Args[migrateKeyAt]) > 0:
			return m, errMigrateKeys
		default:
			m.noKeys, rest = len(rest) == 1, rest[:1]
		}
	}
	millis, err := c.Int(5)
	if err != nil {
		return m, err
	}
	if m.timeout = time.Duration(min(millis, math.MaxInt32)) * time.Millisecond; millis <= 0 {
		m.timeout = time.Second
	}
	m.db, err = c.Int(4)
	return m, err
}

func migrateKeys(c *Call) error {
	m, err := parseMigration(c)
	if err != nil {
		return err
	}
	var found []*engine.Key
	for i := 0; i < len(c.Keys) && !m.noKeys; i++ {
		if e, err := keycmd.ReadAny(&c.Call, i); err != nil {
			return err
		} else if e.Exists() {
			found = append(found, &c.Keys[i])
		}
	}
	if len(found) == 0 {
		c.Reply.Status("NOKEY")
		return nil
	}
	if contact := c.Client.contact; contact == nil && !c.Nested() {
		client, in := c.Client, c.Instance()
		return engine.RetryAfter(func() { m.contactTarget(in, client) })
	} else if contact != nil && contact.err != nil {
		return migrationError(contact.err)
	}
	if c.Tx.Mode() == engine.Short || !c.Nested() && !c.remote {
		return &engine.Retry{Mode: engine.Long, Remote: true}
	}
	if err := m.awaitJournal(c); err != nil {
		return handler.Errorf("IOERR the keys' last changes are not on disk: %s", err.Error())
	}
	if c.Nested() { // it cannot let go of its keys meanwhile
		defer c.Instance().releaseTarget(c.Client)
		if m.contactTarget(c.Instance(), c.Client); c.Client.contact.err != nil {
			return migrationError(c.Client.contact.err)
		}
	}
	if err := m.run(c, c.Client.contact.link, found); err != nil {
		return migrationError(err)
	}
	c.Reply.OK()
	return nil
}

func migrationError(err error) error {
	if errors.Is(err, migrate.ErrReading) || errors.Is(err, migrate.ErrWriting) {
		return handler.Errorf("IOERR %s", err.Error())
	}
	return handler.Errorf("ERR Target instance replied with error: %s", err.Error())
}

// contact is the outcome of opening a link. That comes between two attempts, while the command holds nothing, so a target
// that is down or silent holds up no one else. Once keys are sent they are in doubt, and must be held until it answers.
type contact struct {
	link *migrate.Link
	err  error
}

func (m *migration) contactTarget(in *Instance, client *Client) {
	link, err := in.links.Open(m.target, m.db, migrate.Wait{Timeout: m.timeout, Abandoned: client.gone.Load})
	client.contact = &contact{link, err}
}

// releaseTarget follows a command's last attempt, which may have been refused before it came to the handler.
func (in *Instance) releaseTarget(client *Client) {
	if r := client.contact; r != nil && r.err == nil {
		in.links.Release(r.link)
	}
	client.contact = nil
}

// awaitJournal keeps the target from seeing a write that a crash could undo here, as a reply is kept from a client.
func (m *migration) awaitJournal(c *Call) error {
	store := c.Instance().keeper
	if c.Tx.Position() == 0 || c.Config().AppendFsync != "always" || store.Durable(c.Tx.Position()) {
		return nil
	}
	// The wait must end, since a reload after a disk fault in turn waits for this command.
	ctx, cancel := context.WithTimeout(context.Background(), min(m.timeout, time.Second))
	defer cancel()
	return store.AwaitDurable(ctx, c.Tx.Position())
}

// run sends some keys, and removes each that the target takes. It returns the first error.
func (m *migration) run(c *Call, link *migrate.Link, keys []*engine.Key) (first error) {
	for _, key := range keys {
		m.send(c, link, c.Tx.Peek(key))
	}
	var removed *engine.Frame
	for _, key := range keys {
		err := link.Reply()
		if first == nil {
			first = err
		}
		if _, refused := errors.AsType[migrate.Refusal](err); err != nil && !refused {
			break
		}
		if e := c.Tx.Peek(key); err == nil && !m.keep && e.Exists() {
			if handler.DeleteKey(e); removed == nil {
				removed = c.Tx.Effect("DEL")
			}
			removed.Arg(key.Name)
		}
	}
	return first
}

func (m *migration) send(c *Call, link *migrate.Link, e *engine.Entry) {
	var ttl int64
	if at := e.ExpireAt(); at != keyspace.NoExpiry {
		ttl = max(at-c.Instance().engine.Now().UnixMilli(), 1)
	}
	if m.replace {
		link.Start(5)
	} else {
		link.Start(4)
	}
	if c.Routed() { // a node of Redis's may be importing the slot
		link.Arg([]byte("RESTORE-ASKING"))
	} else {
		link.Arg([]byte("RESTORE"))
	}
	link.Arg(e.Name())
	link.Arg(number.AppendInt(nil, ttl))
	if link.LongArg(keycmd.Payload(&c.Call, e)); m.replace {
		link.Arg([]byte("REPLACE"))
	}
}
