package conformance

import (
	"slices"
	"strconv"
	"strings"
)

// A builder makes the arguments of one command.
type builder struct {
	*generator
	declaration  *declaration
	words        words
	optionChance int    // in percent
	announced    int    // by numkeys or numfields: the length of the lists to come
	bounds       string // what a sorted-set range is by: "BYSCORE", "BYLEX" or "" for rank
	wide         bool   // inside a list long enough to cross the default thresholds
}

func newBuilder(g *generator, d *declaration) *builder {
	b := &builder{generator: g, declaration: d, optionChance: pick(g, []int{0, 25, 25, 60})}
	switch {
	case mentions(d.arguments, "sortby"):
		b.bounds = pick(g, []string{"", "BYSCORE", "BYLEX"})
	case strings.Contains(d.name, "lex") && d.group == "sorted-set":
		b.bounds = "BYLEX"
	case mentions(d.arguments, "min"):
		b.bounds = "BYSCORE"
	}
	return b
}

func (b *builder) sequence(arguments []argument) {
	for _, a := range arguments {
		switch {
		case a.name == "sortby" && b.chance(90):
			b.words = append(b.words, strings.Fields(b.bounds)...)
		case !a.optional || b.chance(b.optionChance):
			b.repeated(a)
		}
	}
}

func (b *builder) repeated(a argument) {
	n := 1
	if a.multiple {
		n = b.length(a)
	}
	for i := range n {
		if a.token != "" && (i == 0 || a.multipleToken) {
			b.words = append(b.words, a.token)
		}
		b.single(a)
	}
}

func (b *builder) length(a argument) int {
	ofElements := slices.ContainsFunc([]string{"field", "member", "element"}, func(name string) bool {
		return mentions([]argument{a}, name)
	})
	switch {
	case b.announced > 0 && b.chance(97):
		return b.announced
	case ofElements && b.chance(2):
		b.wide = true
		return pick(b.generator, []int{40, 127, 128, 129, 200, 512, 513})
	case ofElements && b.chance(20):
		return 4 + b.IntN(8)
	}
	return 1 + b.IntN(3)
}

func (b *builder) single(a argument) {
	switch {
	case a.kind == "pure-token":
	case a.kind == "block":
		b.sequence(a.children)
	case a.kind == "oneof":
		b.repeated(pick(b.generator, a.children))
	case strings.HasPrefix(a.name, "num") && a.token == "" && b.chance(95):
		b.announced = 1 + b.IntN(3)
		b.words = append(b.words, strconv.Itoa(b.announced))
	case a.name == "command" && len(b.onKeys) > 0:
		b.words = append(b.words, b.command(pick(b.generator, b.onKeys))...)
	case a.name == "arg": // the command before it came with its arguments
	default:
		b.words = append(b.words, b.value(a))
	}
}

// mutate makes one of the mistakes that people make.
func (b *builder) mutate() {
	if len(b.words) == 0 {
		b.words = words{"extra"}
		return
	}
	i, j := b.IntN(len(b.words)), b.IntN(len(b.words))
	switch b.IntN(8) {
	case 0:
		b.words = slices.Delete(b.words, i, i+1)
	case 1:
		b.words = slices.Insert(b.words, i, b.words[i])
	case 2:
		b.words[i], b.words[j] = b.words[j], b.words[i]
	case 3:
		b.words = b.words[:i]
	case 4:
		b.words[i] = pick(b.generator, badIntegers)
	case 5:
		for i, word := range b.words {
			b.words[i] = asciiLower(word)
		}
	default: // an option again or out of order, which may conflict with another
		options := slices.DeleteFunc(slices.Clone(b.declaration.arguments), func(a argument) bool { return !a.optional })
		if len(options) > 0 {
			rest := slices.Clone(b.words[pick(b.generator, []int{i, len(b.words), len(b.words)}):])
			b.words = b.words[:len(b.words)-len(rest)]
			b.repeated(pick(b.generator, options))
			b.words = append(b.words, rest...)
		}
	}
}

// asciiLower leaves binary words alone, which strings.ToLower would rewrite.
func asciiLower(word string) string {
	if lower := strings.ToLower(word); len(lower) == len(word) {
		return lower
	}
	return word
}
