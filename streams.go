package sorrel

import "context"

// Entry is an entry of a stream.
type Entry struct {
	ID     string
	Fields map[string]string
}

// XAdd appends an entry to a stream, given as names and values in turn, and returns its ID.
func (c Commands) XAdd(ctx context.Context, key string, fieldsAndValues ...any) (string, error) {
	return asText(c.Do(ctx, append([]any{"XADD", key, "*"}, fieldsAndValues...)...))
}

// XRange returns up to count entries with IDs from start to end, both included. "-" is the first and "+" the last.
func (c Commands) XRange(ctx context.Context, key, start, end string, count int) ([]Entry, error) {
	reply, err := c.Do(ctx, "XRANGE", key, start, end, "COUNT", count)
	if err != nil {
		return nil, err
	}
	return entriesOf(reply), nil
}

// XRead returns up to count entries that follow an ID, and waits until there is one or ctx ends. "0" is before the first
// entry, and "$" is the last so far.
func (c Commands) XRead(ctx context.Context, key, after string, count int) ([]Entry, error) {
	reply, err := c.Do(ctx, "XREAD", "COUNT", count, "BLOCK", 0, "STREAMS", key, after)
	if err != nil {
		return nil, err
	}
	if streams := reply.Items(); len(streams) == 1 { // as it is on a Conn that has gone back to RESP2
		reply = streams[0]
	}
	return entriesOf(reply.Map()[key]), nil
}

// XLen returns the number of entries in a stream.
func (c Commands) XLen(ctx context.Context, key string) (int64, error) {
	return asInt(c.Do(ctx, "XLEN", key))
}

func entriesOf(r Reply) []Entry {
	entries := make([]Entry, len(r.value.Items))
	for i, entry := range r.value.Items {
		entries[i] = Entry{entry.Items[0].Text, mapOf(Reply{entry.Items[1]}, Reply.String)}
	}
	return entries
}
