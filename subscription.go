package sorrel

import "context"

// Message is something that was published.
type Message struct {
	Channel, Payload string
	// Pattern is the one that matched the channel, after PSubscribe.
	Pattern string
}

// Subscription has the messages of some channels, in order, from the time that it was made. One that falls too far behind
// is closed, as the setting client-output-buffer-limit says. To change channels on the way, use a [Conn].
type Subscription struct{ conn *Conn }

// Subscribe listens to channels until the Subscription is closed.
func (db *DB) Subscribe(ctx context.Context, channels ...string) (*Subscription, error) {
	return db.subscribe(ctx, "SUBSCRIBE", channels)
}

// PSubscribe is Subscribe for the channels that match glob patterns.
func (db *DB) PSubscribe(ctx context.Context, patterns ...string) (*Subscription, error) {
	return db.subscribe(ctx, "PSUBSCRIBE", patterns)
}

func (db *DB) subscribe(ctx context.Context, command string, names []string) (*Subscription, error) {
	conn, err := db.Conn()
	if err != nil {
		return nil, err
	}
	if _, err := conn.Do(ctx, command, names); err != nil {
		conn.Close()
		return nil, err
	}
	return &Subscription{conn}, nil
}

// Receive waits for the next message.
func (s *Subscription) Receive(ctx context.Context) (Message, error) {
	push, err := s.conn.Receive(ctx)
	if err != nil {
		return Message{}, err
	}
	words := push.Strings()
	if words[0] == "pmessage" {
		return Message{Pattern: words[1], Channel: words[2], Payload: words[3]}, nil
	}
	return Message{Channel: words[1], Payload: words[2]}, nil
}

// Close ends the subscription, and any wait in Receive. It may be called more than once, and never fails.
func (s *Subscription) Close() error { return s.conn.Close() }

// Publish sends a message to a channel, and returns the number of its receivers.
func (c Commands) Publish(ctx context.Context, channel string, message any) (int64, error) {
	return asInt(c.Do(ctx, "PUBLISH", channel, message))
}
