package command

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/pubsub"
	"github.com/sorreldb/sorrel/internal/push"
)

// eventClasses is notify-keyspace-events, with a bit for each of classLetters.
type eventClasses uint32

const classLetters = "KESTIV" + "g$lshzxet" + "mnoc"

const (
	onKeyspace eventClasses = 1 << iota
	onKeyevent
	onSubkeyspace
	onSubkeyevent
	onSubkeyItem
	onSubkeyspaceEvent

	genericEvents
	stringEvents
	listEvents
	setEvents
	hashEvents
	sortedSetEvents
	expiredEvents
	evictedEvents
	streamEvents

	missEvents
	newEvents
	overwrittenEvents
	typeChangedEvents

	subkeyChannels = onSubkeyspace | onSubkeyevent | onSubkeyItem | onSubkeyspaceEvent
	allChannels    = onKeyspace | onKeyevent | subkeyChannels
	changeEvents   = missEvents - genericEvents // what "A" stands for
)

// parseEventClasses returns 0 for a setting under which nothing is published.
func parseEventClasses(letters string) (classes eventClasses) {
	for _, letter := range letters {
		if letter == 'A' {
			classes |= changeEvents
		} else if i := strings.IndexRune(classLetters, letter); i >= 0 {
			classes |= 1 << i
		}
	}
	if classes&allChannels == 0 || classes&^allChannels == 0 {
		return 0
	}
	return classes
}

func (classes eventClasses) interest() (interest engine.Interest) {
	for wanted, needed := range map[eventClasses]engine.Interest{
		changeEvents: engine.Changes, subkeyChannels: engine.Subkeys, missEvents: engine.Misses,
		newEvents | overwrittenEvents | typeChangedEvents: engine.Origins,
	} {
		if classes&wanted != 0 {
			interest |= needed
		}
	}
	return interest
}

// classOf returns an event's class. That is the type of its key, unless the event can happen to any.
func classOf(e *engine.Event) eventClasses {
	switch e.Name {
	case "":
		return 0
	case "del", "expire", "persist", "rename_from", "rename_to", "move_from", "move_to", "copy_to", "restore":
		return genericEvents
	case "expired":
		return expiredEvents
	case "evicted":
		return evictedEvents
	case "keymiss":
		return missEvents
	case "new":
		return newEvents
	case "overwritten":
		return overwrittenEvents
	case "type_changed":
		return typeChangedEvents
	}
	switch e.Kind {
	case keyspace.List:
		return listEvents
	case keyspace.Set:
		return setEvents
	case keyspace.Hash:
		return hashEvents
	case keyspace.SortedSet:
		return sortedSetEvents
	case keyspace.Stream:
		return streamEvents
	}
	return stringEvents
}

// notification is room to word an event in.
type notification struct{ channel, payload []byte }

func (n *notification) publish(broker *pubsub.Broker, trip *push.Trip, classes eventClasses, e *engine.Event) {
	if classes&classOf(e) == 0 {
		return
	}
	// The key is copied into a channel's name for each subkey, which the size of the request does not bound.
	if classes&onSubkeyItem != 0 && !broker.Courier.Affords(trip, len(e.Key)*len(e.Subkeys)) {
		kept, later := cloneEvent(e), push.Trip{After: trip.After, ByCourier: true}
		broker.Courier.Defer(trip, func() { new(notification).publish(broker, &later, classes, &kept) })
		return
	}
	if classes&onKeyspace != 0 {
		n.channel, n.payload = append(n.prefix("keyspace", e), e.Key...), append(n.payload[:0], e.Name...)
		broker.Post(trip, n.channel, n.payload)
	}
	if classes&onKeyevent != 0 {
		n.channel = append(n.prefix("keyevent", e), e.Name...)
		broker.Post(trip, n.channel, e.Key)
	}
	if len(e.Subkeys) > 0 {
		n.publishSubkeys(broker, trip, classes, e)
	}
	if cap(n.channel)+cap(n.payload) > engine.ShortBytes {
		*n = notification{}
	}
}

func cloneEvent(e *engine.Event) engine.Event {
	kept := *e
	kept.Key, kept.Subkeys = bytes.Clone(e.Key), make([][]byte, len(e.Subkeys))
	for i, subkey := range e.Subkeys {
		kept.Subkeys[i] = bytes.Clone(subkey)
	}
	return kept
}

func (n *notification) publishSubkeys(broker *pubsub.Broker, trip *push.Trip, classes eventClasses, e *engine.Event) {
	if classes&onSubkeyspace != 0 {
		n.channel = append(n.prefix("subkeyspace", e), e.Key...)
		n.payload = appendCounted(append(append(n.payload[:0], e.Name...), '|'), e.Subkeys...)
		broker.Post(trip, n.channel, n.payload)
	}
	if classes&onSubkeyevent != 0 {
		n.channel = append(n.prefix("subkeyevent", e), e.Name...)
		n.payload = appendCounted(append(appendCounted(n.payload[:0], e.Key), '|'), e.Subkeys...)
		broker.Post(trip, n.channel, n.payload)
	}
	// A line break parts the key from the subkey, so a key that has one would be misread.
	if classes&onSubkeyItem != 0 && bytes.IndexByte(e.Key, '\n') < 0 {
		n.payload = append(n.payload[:0], e.Name...)
		for _, subkey := range e.Subkeys {
			n.channel = append(append(append(n.prefix("subkeyspaceitem", e), e.Key...), '\n'), subkey...)
			broker.Post(trip, n.channel, n.payload)
		}
	}
	if classes&onSubkeyspaceEvent != 0 {
		n.channel = append(append(append(n.prefix("subkeyspaceevent", e), e.Name...), '|'), e.Key...)
		n.payload = appendCounted(n.payload[:0], e.Subkeys...)
		broker.Post(trip, n.channel, n.payload)
	}
}

// prefix starts a channel's name, as in "__keyspace@0__:".
func (n *notification) prefix(family string, e *engine.Event) []byte {
	name := append(append(append(n.channel[:0], "__"...), family...), '@')
	return append(strconv.AppendInt(name, int64(e.DB), 10), "__:"...)
}

// appendCounted writes names as in "1:a,2:bc".
func appendCounted(dst []byte, names ...[]byte) []byte {
	for i, name := range names {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(append(strconv.AppendInt(dst, int64(len(name)), 10), ':'), name...)
	}
	return dst
}
