// Package notify turns the engine's events into keyspace notifications: which of them notify-keyspace-events asks for, and
// the channel and message of each.
package notify

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/sorreldb/sorrel/internal/engine"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/pubsub"
	"github.com/sorreldb/sorrel/internal/push"
)

// Classes is notify-keyspace-events, with a bit for each of classLetters.
type Classes uint32

const classLetters = "KESTIV" + "g$lshzxet" + "mnoc"

const (
	onKeyspace Classes = 1 << iota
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

// ParseClasses returns 0 for a setting under which nothing is published.
func ParseClasses(letters string) (classes Classes) {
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

// Interest returns what the engine must collect.
func (classes Classes) Interest() (interest engine.Interest) {
	for wanted, needed := range map[Classes]engine.Interest{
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
func classOf(e *engine.Event) Classes {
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

// Publisher is room to word an event in, for one goroutine.
type Publisher struct{ channel, payload []byte }

// Publish posts an event to each channel that the classes ask for.
func (p *Publisher) Publish(broker *pubsub.Broker, trip *push.Trip, classes Classes, e *engine.Event) {
	if classes&classOf(e) == 0 {
		return
	}
	// The key is copied into a channel's name for each subkey, which the size of the request does not bound.
	if classes&onSubkeyItem != 0 && !broker.Courier.Affords(trip, len(e.Key)*len(e.Subkeys)) {
		kept, later := cloneEvent(e), push.Trip{After: trip.After, ByCourier: true}
		broker.Courier.Defer(trip, func() { new(Publisher).Publish(broker, &later, classes, &kept) })
		return
	}
	if classes&onKeyspace != 0 {
		p.channel, p.payload = append(p.prefix("keyspace", e), e.Key...), append(p.payload[:0], e.Name...)
		broker.Post(trip, p.channel, p.payload)
	}
	if classes&onKeyevent != 0 {
		p.channel = append(p.prefix("keyevent", e), e.Name...)
		broker.Post(trip, p.channel, e.Key)
	}
	if len(e.Subkeys) > 0 {
		p.publishSubkeys(broker, trip, classes, e)
	}
	if cap(p.channel)+cap(p.payload) > engine.ShortBytes {
		*p = Publisher{}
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

func (p *Publisher) publishSubkeys(broker *pubsub.Broker, trip *push.Trip, classes Classes, e *engine.Event) {
	if classes&onSubkeyspace != 0 {
		p.channel = append(p.prefix("subkeyspace", e), e.Key...)
		p.payload = appendCounted(append(append(p.payload[:0], e.Name...), '|'), e.Subkeys...)
		broker.Post(trip, p.channel, p.payload)
	}
	if classes&onSubkeyevent != 0 {
		p.channel = append(p.prefix("subkeyevent", e), e.Name...)
		p.payload = appendCounted(append(appendCounted(p.payload[:0], e.Key), '|'), e.Subkeys...)
		broker.Post(trip, p.channel, p.payload)
	}
	// A line break parts the key from the subkey, so a key that has one would be misread.
	if classes&onSubkeyItem != 0 && bytes.IndexByte(e.Key, '\n') < 0 {
		p.payload = append(p.payload[:0], e.Name...)
		for _, subkey := range e.Subkeys {
			p.channel = append(append(append(p.prefix("subkeyspaceitem", e), e.Key...), '\n'), subkey...)
			broker.Post(trip, p.channel, p.payload)
		}
	}
	if classes&onSubkeyspaceEvent != 0 {
		p.channel = append(append(append(p.prefix("subkeyspaceevent", e), e.Name...), '|'), e.Key...)
		p.payload = appendCounted(p.payload[:0], e.Subkeys...)
		broker.Post(trip, p.channel, p.payload)
	}
}

// prefix starts a channel's name, as in "__keyspace@0__:".
func (p *Publisher) prefix(family string, e *engine.Event) []byte {
	name := append(append(append(p.channel[:0], "__"...), family...), '@')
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
