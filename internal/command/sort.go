package command

import (
	"cmp"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/spec"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/radix"
	"github.com/sorreldb/sorrel/internal/value/list"
)

func sortCommands() []Command {
	const (
		categories = spec.CatSet | spec.CatSortedSet | spec.CatList | spec.CatDangerous
		syntax     = "key [BY by-pattern<pattern>:pattern#1] [LIMIT limit=(offset:int count:int)] " +
			"[(GET get-pattern<pattern>:pattern#1)...] [order=(ASC | DESC)] [sorting=ALPHA]"
		complexity = "O(N log N) in the elements"
	)
	source, patterns := spec.Key(1, spec.RO|spec.Access), spec.UnknownKeys(spec.RO|spec.Access)
	return []Command{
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
		case is(args[i], "limit"):
			i += 2
		case is(args[i], "by"), is(args[i], "get"):
			i++
		case is(args[i], "store"):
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

func (c *Call) sortOptions(mayStore bool) (o sortOptions, err error) {
	o.count = -1
	for i := 2; i < len(c.Args) && err == nil; i++ {
		switch option, following := c.Args[i], len(c.Args)-1-i; {
		case is(option, "asc"), is(option, "desc"):
			o.descending = is(option, "desc")
		case is(option, "alpha"):
			o.alpha = true
		case is(option, "limit") && following >= 2:
			if o.offset, err = c.Int(i + 1); err == nil {
				o.count, err = c.Int(i + 2)
			}
			i += 2
		case is(option, "store") && following >= 1 && mayStore:
			o.stores = true
			i++
		case is(option, "by") && following >= 1:
			i++
			by := parseSortPattern(c.Args[i])
			o.by, o.unsorted = &by, o.unsorted || !by.namesKeys
			if by.namesKeys {
				o.firstPattern, err = cmp.Or(o.firstPattern, "BY"), c.routePattern("BY", c.Args[i])
			}
		case is(option, "get") && following >= 1:
			i++
			o.get, o.firstPattern = append(o.get, parseSortPattern(c.Args[i])), cmp.Or(o.firstPattern, "GET")
			if !o.get[len(o.get)-1].isElement {
				err = c.routePattern("GET", c.Args[i])
			}
		default:
			err = errSyntax
		}
	}
	if o.unsorted {
		o.by = nil
	}
	return o, err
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

func sortOrStore(c *Call) error  { return c.sort(true) }
func sortReadOnly(c *Call) error { return c.sort(false) }

func (c *Call) sort(mayStore bool) error {
	o, err := c.sortOptions(mayStore)
	if err = cmp.Or(c.permitPatterns(c.Client.user.Load(), &o), err); err != nil {
		return err
	}
	if o.scripted = c.executor.script.inCommand; o.readsOtherKeys() {
		if err := c.Tx.RunAlone(); err != nil {
			return err
		}
	}
	s := sorter{call: c, sortOptions: o, copies: c.scratch().sort.copies[:0]}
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
		list.Build(body, c.listLimit(), results)
		c.storeResult(1, keyspace.List, "sortstore", body.Bytes())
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
	get := s.get
	if get == nil {
		get = []sortPattern{{isElement: true}}
	}
	if err := s.call.Tx.Afford(len(order) * len(get)); err != nil {
		return nil, err
	}
	if len(get) > 1 && !s.call.Tx.Replaying() && !s.call.executor.Grant(len(order)*len(get)*argBytes) {
		return nil, errReplyTooLarge
	}
	results := slices.Grow(s.call.scratch().sort.results[:0], len(order))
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
