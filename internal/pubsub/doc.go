// Package pubsub keeps subscriptions, and delivers messages to their clients' push queues.
//
// A Broker has a map of topics for each Kind, and each topic a roster of subscriptions. One lock guards them all,
// and is held only to look up or change one entry: patterns are matched, and messages pushed, over snapshots.
// So a costly publication delays no one who subscribes or publishes elsewhere. A subscription that has ended
// since the snapshot is skipped under its queue's lock, so no message follows the confirmation of its end.
//
// Publishing has steps, each of which says its cost first, so that the caller can choose where to take it:
// MatchWork, Prepare and Delivery.Send. Post takes them all for a caller that holds locks and cannot leave.
// A Burst makes one push out of a pipeline's messages to one channel.
package pubsub
