package sortcmd

import (
	"cmp"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/radix"
	"github.com/sorreldb/sorrel/internal/value/list"
)

// Commands declares the family.
func Commands() []handler.Command {
	const (
		categories = spec.CatSet | spec.CatSortedSet | spec.CatList | spec.CatDangerous
		syntax     = "key [BY by-pattern<pattern>:pattern#1] [LIMIT limit=(offset:int count:int)] " +
			"[(GET get-pattern<pattern>:pattern#1)...] [order=(ASC | DESC)] [sorting=ALPHA]"
		complexity = "O(N log N) in the elements"
	)
	source, patterns := spec.Key(1, spec.RO|spec.Access), spec.UnknownKeys(spec.RO|spec.Access)
	return []handler.Command{
		{Run: sortOrStore, AnyKey: true, Spec: spec.Spec{Name: "sort", Arity: -2, Flags: spec.Write | spec.DenyOOM, Group: spec.Generic, Since: "1.0.0",
			ACL:     categories,
			Keys:    []spec.KeySpec{source, patterns, spec.UnknownKeys(spec.OW | spec.Update).LocatedBy(sortDestination)},
			Syntax:  syntax + " [STORE destination:key]",
			Summary: "Get or store the elements of a list, set or sorted set in order.", Complexity: complexity}},
		{Run: sortReadOnly, AnyKey: true, Spec: spec.Spec{Name: "sort_ro", Arity: -2, Flags: spec.ReadOnly, Group: spec.Generic, Since: "7.0.0",
			ACL:     categories,
			Keys:    []spec.KeySpec{source, patterns},
			Syntax:  syntax,
			Summary: "Get the elements of a list, set or sorted set in order.", Complexity: complexity}},
	}
}

// sortDestination finds the key of the last STORE option.
func sortDestination(args [][]byte) (first, last int) {
	for i := 2; i+1 < len(args); i++ {
		switch {
		case handler.Is(args[i], "limit"):
			i += 2
		case handler.Is(args[i], "by"), handler.Is(args[i], "get"):
			i++
		case handler.Is(args[i], "store"):
			i++
			first = i
		}
	}
	return first, first
}

type sortOptions struct {
	by                *sortPattern
	get               []sortPattern
	offset, count     int64 // a negative count means all
	descending, alpha bool
	unsorted, stores  bool
	scripted          bool
	// firstPattern is "BY" or "GET": the first option that needs permission to read any key.
	firstPattern string
}

func parseOptions(c *handler.Call, mayStore, routed bool) (o sortOptions, err error) {
	o.count = -1
	for i := 2; i < len(c.Args) && err == nil; i++ {
		switch option, following := c.Args[i], len(c.Args)-1-i; {
		case handler.Is(option, "asc"), handler.Is(option, "desc"):
			o.descending = handler.Is(option, "desc")
		case handler.Is(option, "alpha"):
			o.alpha = true
		case handler.Is(option, "limit") && following >= 2:
			if o.offset, err = c.Int(i + 1); err == nil {
				o.count, err = c.Int(i + 2)
			}
			i += 2
		case handler.Is(option, "store") && following >= 1 && mayStore:
			o.stores = true
			i++
		case handler.Is(option, "by") && following >= 1:
			i++
			by := parseSortPattern(c.Args[i])
			o.by, o.unsorted = &by, o.unsorted || !by.namesKeys
			if by.namesKeys {
				o.firstPattern = cmp.Or(o.firstPattern, "BY")
			}
			if by.namesKeys && routed {
				err = routePattern(c, "BY", c.Args[i])
			}
		case handler.Is(option, "get") && following >= 1:
			i++
			o.get, o.firstPattern = append(o.get, parseSortPattern(c.Args[i])), cmp.Or(o.firstPattern, "GET")
			if !o.get[len(o.get)-1].isElement && routed {
				err = routePattern(c, "GET", c.Args[i])
			}
		default:
			err = handler.ErrSyntax
		}
	}
	if o.unsorted {
		o.by = nil
	}
	return o, err
}

// PatternRefusal returns the error that a request would give a user who may not read any key, or nil. The keys of BY and
// GET cannot be known beforehand.
func PatternRefusal(args [][]byte) error {
	o, _ := parseOptions(&handler.Call{Args: args}, true, false) // a mistake is for the command to report
	return o.patternRefusal()
}

func (o *sortOptions) patternRefusal() error {
	if o.firstPattern == "" {
		return nil
	}
	return handler.Errorf("ERR %s option of SORT denied due to insufficient ACL permissions.", o.firstPattern)
}

func (o *sortOptions) readsOtherKeys() bool {
	reads := o.by != nil
	for _, pattern := range o.get {
		reads = reads || pattern.namesKeys
	}
	return reads
}

// window returns the positions that LIMIT picks from a number of elements.
func (o *sortOptions) window(length int) (first, end int) {
	first = int(min(max(o.offset, 0), int64(length)))
	if o.count < 0 {
		return first, length
	}
	return first, first + int(min(o.count, int64(length-first)))
}

func sortOrStore(c *handler.Call) error  { return sort(c, true) }
func sortReadOnly(c *handler.Call) error { return sort(c, false) }

func sort(c *handler.Call, mayStore bool) error {
	o, err := parseOptions(c, mayStore, c.Server.Routed())
	if o.firstPattern != "" && !c.Server.MayReadAnyKey() {
		return o.patternRefusal()
	}
	if err != nil {
		return err
	}
	if o.scripted = c.Server.Scripted(); o.readsOtherKeys() {
		if err := c.Tx.RunAlone(); err != nil {
			return err
		}
	}
	room := handler.Scratch[room](c)
	s := sorter{call: c, sortOptions: o, room: room, copies: room.copies[:0]}
	source := c.Tx.Read(&c.Keys[0])
	// Ties stay in a set's own order, which in a replay can be another.
	repeatable := o.by == nil || !o.alpha || !source.Exists() || source.Kind() != keyspace.Set
	items, order, err := s.pick(source)
	if err != nil {
		return err
	}
	results, err := s.project(items, order)
	if err != nil {
		return err
	}
	if o.stores {
		if name := c.Keys[1].Name; !repeatable && len(results) > 0 {
			c.Tx.Effect("DEL").Arg(name)
			c.Tx.Effect("RPUSH").Arg(name).Args(results)
		}
		body := c.Tx.Env().Scratch()
		list.Build(body, list.Limit(c.Config().ListMaxListpackSize), results)
		c.StoreResult(1, keyspace.List, "sortstore", body.Bytes())
		return nil
	}
	c.Reply.Array(len(results))
	for _, result := range results {
		if result == nil {
			c.Reply.Null()
		} else {
			c.Reply.Bulk(result)
		}
	}
	return nil
}

// project returns what GET makes of each item, with nil for what is absent.
func (s *sorter) project(items []sortItem, order []radix.Item) ([][]byte, error) {
	const bytesPerResult = 24
	get := s.get
	if get == nil {
		get = []sortPattern{{isElement: true}}
	}
	if err := s.call.Tx.Afford(len(order) * len(get)); err != nil {
		return nil, err
	}
	if len(get) > 1 && !s.call.Tx.Replaying() && !s.call.Server.Grant(len(order)*len(get)*bytesPerResult) {
		return nil, handler.ErrReplyTooLarge
	}
	results := slices.Grow(s.room.results[:0], len(order))
	for _, next := range order {
		for i := range get {
			result, err := s.lookUp(&get[i], items[next.Value].element)
			if err == nil {
				err = s.call.Tx.AffordBytes(len(result))
			}
			if err != nil {
				return nil, err
			}
			results = append(results, result)
		}
	}
	return results, nil
}
