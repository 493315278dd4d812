package config

// A Description is what a shell's completion needs to know of a setting.
type Description struct {
	Name, Help string
	// Choices has every value, if there are only a few.
	Choices []string
}

// Describe lists the settings and directives that take effect.
func Describe() []Description {
	var all []Description
	for _, s := range settings {
		if s.field != nil {
			all = append(all, Description{s.name, s.help, s.kind.choices})
		}
	}
	for _, d := range directives {
		if d.help != "" {
			all = append(all, Description{Name: d.name, Help: d.help})
		}
	}
	return all
}
