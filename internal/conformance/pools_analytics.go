package conformance

import (
	"slices"
	"strconv"
	"strings"
)

var (
	bitDigits  = []string{"0", "0", "0", "0", "1", "1", "1", "1", "1", "1", "1", "2", "-1", "01", ""}
	fieldTypes = []string{"u1", "i1", "u2", "i5", "u8", "u8", "i8", "i8", "u13", "i16", "u32", "i33", "u63", "i63", "i64", "i64"}
	badTypes   = []string{"u64", "i65", "i0", "U8", "8", "u", "i08", ""}
)

// analyticsValue picks a word for the groups of this file, or returns false to leave that to the general rules.
func (b *builder) analyticsValue(a argument) (string, bool) {
	switch b.declaration.group {
	case "bitmap":
		return b.bitmapValue(a)
	case "hyperloglog":
		return b.sketchValue(a)
	case "geo":
		return b.geoValue(a)
	}
	return "", false
}

func (b *builder) bitmapValue(a argument) (string, bool) {
	switch {
	case a.name == "bit", a.name == "value" && b.declaration.name == "setbit":
		return pick(b.generator, bitDigits), true
	case a.name == "encoding":
		return b.mostly(96, b.from(fieldTypes), b.from(badTypes)), true
	case a.name == "offset" && b.chance(90):
		if strings.HasPrefix(b.declaration.name, "bitfield") && b.chance(30) {
			return "#" + strconv.Itoa(b.IntN(6)), true
		}
		return strconv.Itoa(b.IntN(pick(b.generator, []int{16, 16, 100, 100, 3000}))), true
	case (a.name == "value" || a.name == "increment") && b.chance(30):
		return pick(b.generator, edgeIntegers), true
	}
	return "", false
}

// modestBitOffsets rejects a write at an offset that is large but not refused.
func modestBitOffsets(w words) bool {
	offsets := []int{2}
	for _, i := range append(w.following("SET"), w.following("INCRBY")...) {
		offsets = append(offsets, i+1)
	}
	return !slices.ContainsFunc(offsets, func(i int) bool {
		offset, ok := w.integer(i)
		return ok && offset > 50_000 && offset < 512<<23
	})
}

// growFirst gives a string the length that a BITFIELD needs, if all its writes could fail. Redis would then
// lengthen it without telling anyone.
func growFirst(s step, _ protocol) []step {
	if !s.command.has("FAIL") {
		return []step{s}
	}
	wrapping := slices.Clone(s.command)
	for _, i := range wrapping.following("FAIL") {
		wrapping[i-1] = "WRAP"
	}
	return []step{stepOf(wrapping...), s}
}

func (b *builder) sketchValue(a argument) (string, bool) {
	switch {
	case a.name == "subcommand":
		return pick(b.generator, []string{"ENCODING", "ENCODING", "decode", "DECODE", "DECODE", "TODENSE", "GETREG", "nosuch"}), true
	case a.name == "element" && b.chance(70):
		return strconv.Itoa(b.IntN(1_000_000)), true
	}
	return "", false
}

func notSIMD(w words) bool { return !w.has("SIMD") }

// geoValue keeps places away from the edges of the map, where Redis misses some, and seldom repeats one, since
// members at one distance may come in another order.
func (b *builder) geoValue(a argument) (string, bool) {
	between := func(least, most float64) (string, bool) {
		return strconv.FormatFloat(least+b.Float64()*(most-least), 'f', 3+b.IntN(8), 64), true
	}
	switch isLength := a.name == "radius" || a.name == "width" || a.name == "height"; {
	case a.kind == "double" && !b.wide && b.chance(2):
		return pick(b.generator, []string{"x", "", "nan", "-181", "-1e30", "-inf", "1e400"}), true
	case a.name == "longitude":
		return between(-2, 3)
	case a.name == "latitude":
		return between(49, 53)
	case isLength && b.chance(5):
		return "0", true
	case isLength:
		return between(0, pick(b.generator, []float64{100, 400, 400}))
	case a.name == "count":
		return b.mostly(70, b.from([]string{"1", "2", "3", "10"}), b.integer), true
	}
	return "", false
}

// dropStoredDistances deletes a set of distances, whose last bits may differ.
func dropStoredDistances(s step, _ protocol) []step {
	steps, destinations := []step{s}, s.command.following("STOREDIST")
	if s.command.name() == "geosearchstore" && len(destinations) > 0 {
		destinations = []int{1}
	}
	for _, i := range destinations {
		key := s.command.at(i)
		steps = append(steps, stepOf(encodingOf(words{"", key})...), stepOf("ZCARD", key), stepOf("DEL", key))
	}
	return steps
}

// plainBitfield rejects a malformed BITFIELD whose key Redis and Sorrel would give different flags.
func plainBitfield(w words) bool {
	if w.name() != "bitfield" || len(w) < 2 {
		return true
	}
	i := 2
	for strings.EqualFold(w.at(i), "GET") || strings.EqualFold(w.at(i), "OVERFLOW") {
		if i += 2; strings.EqualFold(w[i-2], "GET") {
			i++
		}
	}
	onlyReads := i == len(w)
	return onlyReads != (w[1:].has("SET") || w[1:].has("INCRBY"))
}
