package conformance

import "strconv"

const databaseCount = 16

// readWhole gives, for each type, the command that reads all of a value.
var readWhole = map[string]func(key string) words{
	"string": func(key string) words { return words{"GET", key} },
	"list":   func(key string) words { return words{"LRANGE", key, "0", "-1"} },
	"stream": func(key string) words { return words{"XINFO", "STREAM", key, "FULL", "COUNT", "0"} },
	"hash":   ofHash.read,
	"set":    ofSet.read,
	"zset":   ofZset.read,
}

// readKeyspaces reads every database of both servers: the keys, and the type,
// encoding, expiry and value of each, with the expiry of each hash field. It
// needs RESP2, and changes the selected database.
func (p *pair) readKeyspaces() ([]exchange, error) {
	var (
		all   []exchange
		steps []step
	)
	for db := range databaseCount {
		steps = append(steps, stepOf("SELECT", strconv.Itoa(db)), stepOf("KEYS", "*"))
	}
	for len(steps) > 0 {
		exchanges, err := p.run(steps)
		if err != nil {
			return nil, err
		}
		all, steps = append(all, exchanges...), nil
		var selection []step // held back until a database has more to ask
		absent := false      // as all but the first are in a cluster
		for i := range exchanges {
			x := &exchanges[i]
			if x.command.name() == "select" {
				selection, absent = []step{x.step}, x.want.IsError()
			} else if more := furtherReads(x); len(more) > 0 && !absent {
				steps, selection = append(append(steps, selection...), more...), nil
			}
		}
	}
	return all, nil
}

// furtherReads returns what Redis's reply leaves to be asked.
func furtherReads(x *exchange) (steps []step) {
	key := x.command.at(1)
	switch x.command.name() {
	case "keys":
		for _, key := range x.want.Strings() {
			steps = append(steps, stepOf("TYPE", key))
		}
	case "type":
		steps = []step{stepOf(encodingOf(x.command)...), stepOf("PEXPIRETIME", key), stepOf(readWhole[x.want.Text](key)...)}
	case "hgetall":
		read := words{"HPEXPIRETIME", key, "FIELDS", strconv.Itoa(len(x.want.Items) / 2)}
		for i := 0; i < len(x.want.Items); i += 2 {
			read = append(read, x.want.Items[i].Text)
		}
		steps = []step{stepOf(read...)}
	}
	return steps
}
