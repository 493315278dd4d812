package command

import (
	"context"
	"time"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/persist"
)

// Keeper loads the data and keeps it safe. It is the server's persist.Store, whose methods these are, unless a group
// has taken over.
type Keeper interface {
	Start() error
	AwaitLoaded(context.Context) error
	Failure() error
	Status() persist.Status
	LastSave() time.Time

	Save() error
	AskSave(schedule bool) (waits bool, err error)
	AskRewrite() (waits bool, err error)
	AwaitInstant() error
	Reload(save bool) error

	Durable(position int64) bool
	AwaitDurable(ctx context.Context, position int64) error

	PrepareStop(persist.StopOptions) error
	Close() error
}

// Keeper returns what keeps the data.
func (in *Instance) Keeper() Keeper { return in.keeper }

// SetKeeper replaces the Store. Call it before serving.
func (in *Instance) SetKeeper(k Keeper) { in.keeper = k }

// SetLoading turns away the commands that need the data, or lets them in again.
func (in *Instance) SetLoading(on bool) {
	if !on {
		in.forgetLoadersBuffers()
	}
	in.engine.SetLoading(on)
	in.setSpecial(loading, on)
}

// Outage is the replies of a follower that may not even be read. Writes may be nil, for the usual one.
type Outage struct{ Reads, Writes error }

// SetOutage starts an outage, or ends it if o is nil. It counts only while the server is Following.
func (in *Instance) SetOutage(o *Outage) { in.outage.Store(o) }

func (in *Instance) outageRefusal(flags spec.Flags) error {
	if outage := in.outage.Load(); outage != nil && flags&spec.Loading == 0 {
		return outage.Reads
	}
	return nil
}

// ExpelClients closes every connection.
func (in *Instance) ExpelClients() {
	for _, c := range in.clients.unordered() {
		in.expel(c)
	}
}

// RequestShutdown asks the process to stop. It does not wait.
func (in *Instance) RequestShutdown() { in.host.RequestShutdown() }

// Unready returns the error that an ordinary read would get from any user because of the server's state, or nil.
func (in *Instance) Unready() error {
	switch state := in.state(); {
	case state&loading != 0:
		return errLoading
	case state&stale != 0:
		return errStale
	case state&following != 0:
		return in.outageRefusal(0)
	}
	return nil
}
