package testkit

import "github.com/sorreldb/sorrel/internal/client"

// Reply is one RESP2 or RESP3 value, exactly as the server sent it.
type Reply = client.Reply

// ParseReply decodes exactly one reply from its wire form.
func ParseReply(raw string) (Reply, error) { return client.ParseReply(raw) }
