// Package transfer copies some slots from one server to another, while the first goes on serving them.
//
// What travels is one run of commands in RESP: those that rebuild each key, mixed with the effects of writes to the
// keys that have gone. The receiver runs them as ordinary journalled writes, so its followers need nothing new. A large
// value is rebuilt by many small commands, so it is never held whole, and no entry of the receiver's log is large.
//
//	Sender   engine.Export -> sink.go -> commands.go, large.go -> outbox.go -> packets
//	Receive  packets -> inbox.go -> command.Importer, and reports of how much is committed
//
// Those reports are the only flow control. The walk and the slots' writers may each be a certain way ahead of them,
// so neither starves the other, both sides' memory is bounded, and little is left to drain under the hold.
//
// The sender does not wait for its own journal. The copy is hidden until the source has committed its release, which
// follows every write that the copy has.
package transfer
