package automation

import "strings"

// patterns holds one field's rules so that a value is compared with few of them.
type patterns struct {
	exact   map[string]*Rule
	byFirst [256][]glob // globs that start with text, by its first byte
	byLast  [256][]glob // those that only end with text, by its last byte
	open    []glob      // those with * at both ends
}

// glob is a pattern cut at its stars.
type glob struct {
	rule           *Rule
	prefix, suffix string
	middle         []string
}

func (p *patterns) add(rule *Rule) {
	parts := strings.Split(rule.Pattern, "*")
	if len(parts) == 1 {
		if p.exact == nil {
			p.exact = map[string]*Rule{}
		}
		p.exact[rule.Pattern] = rule
		return
	}
	g := glob{rule: rule, prefix: parts[0], middle: parts[1 : len(parts)-1], suffix: parts[len(parts)-1]}
	list := &p.open
	if g.prefix != "" {
		list = &p.byFirst[g.prefix[0]]
	} else if g.suffix != "" {
		list = &p.byLast[g.suffix[len(g.suffix)-1]]
	}
	*list = append(*list, g)
}

func (p *patterns) match(value string) *Rule {
	if value == "" {
		return nil
	}
	last := p.exact[value]
	for _, list := range [...][]glob{p.byFirst[value[0]], p.byLast[value[len(value)-1]], p.open} {
		for i := range list {
			if list[i].matches(value) {
				last = Last(last, list[i].rule)
			}
		}
	}
	return last
}

func (g *glob) matches(value string) bool {
	value, ok := strings.CutPrefix(value, g.prefix)
	if !ok {
		return false
	}
	if value, ok = strings.CutSuffix(value, g.suffix); !ok {
		return false
	}
	for _, part := range g.middle {
		at := strings.Index(value, part)
		if at < 0 {
			return false
		}
		value = value[at+len(part):]
	}
	return true
}
