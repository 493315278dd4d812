package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sorreldb/sorrel/internal/command"
	"github.com/sorreldb/sorrel/internal/command/spec"
)

// DumpedValue stands in a Request for what DUMP gives for one of the keys.
const DumpedValue = "{dumped}"

// A Workload is a request that does a command's work and leaves its Data at the same size.
type Workload struct {
	Command    string // as declared
	Family     string
	Complexity string
	Size       string // "small" or "large"
	Data       *Dataset
	Request    string // see package template
	// Blanks is how many nulls, empty arrays and integers below 1 the replies to one request may hold.
	Blanks int
	// Spoils says that Data must be loaded afresh for the next workload.
	Spoils bool
}

// Workloads returns those of all data commands, in an order that loads each dataset as seldom as can be.
func Workloads() ([]Workload, error) {
	var all []Workload
	commands := dataCommands()
	for _, k := range kinds {
		for i, s := range []size{k.small, k.large} {
			if s.keys == 0 {
				continue
			}
			some, err := k.workloads([]string{"small", "large"}[i], s, commands)
			if err != nil {
				return nil, err
			}
			all = append(all, some...)
		}
	}
	return all, nil
}

func dataCommands() (specs []spec.Spec) {
	for _, parent := range command.Declarations() {
		leaves := parent.Subcommands
		if leaves == nil {
			leaves = []command.Command{parent}
		}
		for _, c := range leaves {
			if usualKinds[c.Group] != nil && untimed[c.Name] == "" && !strings.HasSuffix(c.Name, "|help") {
				specs = append(specs, c.Spec)
			}
		}
	}
	return specs
}

func recipeFor(name string) recipe {
	for _, r := range recipes {
		if slices.Contains(strings.Fields(r.commands), name) {
			return r
		}
	}
	return recipe{}
}

func (k *kind) workloads(sizeName string, s size, commands []spec.Spec) ([]Workload, error) {
	known := words{}
	for _, w := range []words{usualWords, k.words, s.words} {
		maps.Copy(known, w)
	}
	data := &Dataset{k.name, known.expand(k.fill), k.finish, s.keys, s.elements, k.length, k.serverArgs}
	var harmless, spoiling []Workload
	for _, c := range commands {
		r := recipeFor(c.Name)
		if cmp.Or(r.on, usualKinds[c.Group]) != k {
			continue
		}
		derived, err := derivation{c, known, r.with}.command()
		if err != nil {
			return nil, fmt.Errorf("%s has no workload: %w; give it a line in bench/internal/catalog/recipes.go", c.Name, err)
		}
		request := known.expand(strings.ReplaceAll(cmp.Or(r.request, "@"), "@", derived))
		if w := (Workload{c.Name, c.Group.String(), c.Complexity, sizeName, data, request, r.blanks, r.spoils}); r.spoils {
			spoiling = append(spoiling, w)
		} else {
			harmless = append(harmless, w)
		}
	}
	return append(harmless, spoiling...), nil
}

var wordReference = regexp.MustCompile(`<[a-z-]+>`)

func (w words) expand(text string) string {
	return wordReference.ReplaceAllStringFunc(text, func(name string) string { return w[strings.Trim(name, "<>")] })
}

// A derivation spells a command with its required arguments, and with the first of each choice.
type derivation struct {
	spec.Spec
	known, given words
}

func (d derivation) command() (string, error) {
	args, err := spec.ParseSyntax(d.Syntax)
	if err != nil {
		return "", err
	}
	spelled, err := d.sequence(args)
	return strings.Join(append(strings.Split(strings.ToUpper(d.Name), "|"), spelled...), " "), err
}

func (d derivation) sequence(args []spec.Arg) (spelled []string, _ error) {
	for _, a := range args {
		if _, given := d.given[a.Name]; a.Optional && !given {
			continue
		}
		value, err := d.value(a)
		if err != nil {
			return nil, err
		}
		spelled = slices.Concat(spelled, strings.Fields(a.Token), value)
	}
	return spelled, nil
}

func (d derivation) value(a spec.Arg) ([]string, error) {
	if a.Type == spec.ArgPureToken {
		return nil, nil
	}
	for _, w := range []words{d.given, d.known} {
		if text, ok := w[a.Name]; ok {
			return strings.Fields(text), nil
		}
	}
	switch a.Type {
	case spec.ArgBlock:
		return d.sequence(a.Args)
	case spec.ArgOneOf:
		return d.sequence(a.Args[:1])
	case spec.ArgKey:
		if strings.HasPrefix(a.Name, "dest") || a.Name == "dst" {
			return []string{"out"}, nil
		}
		return []string{"key:{key}"}, nil
	default:
		return nil, fmt.Errorf("nothing says what its %q is", a.Name)
	}
}
