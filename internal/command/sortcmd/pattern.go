package sortcmd

import (
	"bytes"
	"slices"

	"github.com/sorreldb/sorrel/internal/command/handler"
	"github.com/sorreldb/sorrel/internal/keyspace"
	"github.com/sorreldb/sorrel/internal/packed"
	"github.com/sorreldb/sorrel/internal/slot"
	"github.com/sorreldb/sorrel/internal/value/hash"
)

// sortPattern is an argument of BY or GET: "#" for the element itself, or "prefix*suffix" for the string
// at the key with the element in place of the star, or "prefix*suffix->field" for a field of that key.
type sortPattern struct {
	isElement, namesKeys  bool
	prefix, suffix, field []byte
}

func parseSortPattern(pattern []byte) sortPattern {
	const arrow = "->"
	visible := handler.UntilZero(pattern)
	star := bytes.IndexByte(visible, '*')
	if star < 0 {
		return sortPattern{isElement: string(visible) == "#"}
	}
	p := sortPattern{namesKeys: true, prefix: pattern[:star], suffix: pattern[star+1:]}
	if before, field, _ := bytes.Cut(visible[star+1:], []byte(arrow)); len(field) > 0 {
		p.suffix, p.field = before, p.suffix[len(before)+len(arrow):]
	}
	return p
}

// lookUp returns what a pattern stands for, or nil if that is absent or of another type.
func (s *sorter) lookUp(p *sortPattern, element []byte) ([]byte, error) {
	if p.isElement {
		return element, nil
	}
	if !p.namesKeys {
		return nil, nil
	}
	tx := s.call.Tx
	key := tx.Key(slices.Concat(p.prefix, element, p.suffix))
	if s.stores {
		tx.DependOn(key)
	}
	e := tx.Read(key)
	switch {
	case !e.Exists():
	case p.field == nil && e.Kind().IsString():
		return s.keep(e.Bytes()), nil
	case p.field != nil && e.Kind() == keyspace.Hash:
		if err := e.Expect(keyspace.Hash); err != nil || !e.Exists() {
			return nil, err
		}
		var buf packed.Buffer
		h := hash.Open(e)
		if text, found := h.Get(p.field, &buf); found {
			return s.keep(text), nil
		}
	}
	return nil, nil
}

// routePattern refuses a pattern of SORT that could lead out of the slot.
func routePattern(c *handler.Call, option string, pattern []byte) error {
	if n, ok := slot.OfPattern(pattern); ok && n == c.Keys[0].Slot() {
		return nil
	}
	return handler.Errorf("ERR %s option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots.", option)
}
