// Package sentinel answers the part of Redis Sentinel's protocol that clients use to find a primary.
//
// It decides nothing: a [View] says who leads, and this package words that as Sentinel would. So there is no
// monitoring, no quorum of its own, and none of Sentinel's commands for operators.
//
// A connection has a goroutine that reads and answers, and one more while it is subscribed. Its messages wait in a short
// queue, and it is closed if that overflows, so a client that does not read delays no one.
package sentinel
