package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/intercept"
	"github.com/retrowire/retrowire/internal/traffic/rule"
)

// ruleFlags are the flags with which the proxy changes traffic.
type ruleFlags struct{ drops, sets, delays, holds, hooks []string }

func addRuleFlags(flags *pflag.FlagSet) *ruleFlags {
	f := new(ruleFlags)
	flags.StringArrayVar(&f.drops, "drop", nil, "do not send on the messages that this `filter` selects")
	flags.StringArrayVar(&f.sets, "set", nil, "change a field by this `rule`: 'FILTER => FIELD = EXPRESSION'")
	flags.StringArrayVar(&f.delays, "delay", nil, "make messages late by this `rule`: 'FILTER => DURATION'")
	flags.StringArrayVar(&f.holds, "hold", nil, "keep the messages that this `filter` selects for editing in the inspector")
	flags.StringArrayVar(&f.hooks, "hook", nil,
		"run this `command`, which gets a line of JSON for each message and answers with an array of those to send")
	return f
}

// parse checks every rule. The hooks are left for startHooks.
func (f *ruleFlags) parse(scope filter.Scope) (rules intercept.Rules, hold intercept.HoldFilter, err error) {
	var dropErr, setErr, delayErr error
	rules.Drops, dropErr = parseEach("--drop", f.drops, scope, rule.ParseDrop)
	rules.Sets, setErr = parseEach("--set", f.sets, scope, rule.ParseSet)
	rules.Delays, delayErr = parseEach("--delay", f.delays, scope, rule.ParseDelay)
	_, holdErr := parseEach("--hold", f.holds, scope, rule.ParseFilter)
	if err := cmp.Or(dropErr, setErr, delayErr, holdErr); err != nil {
		return rules, hold, err
	}
	if slices.ContainsFunc(f.hooks, func(command string) bool { return strings.TrimSpace(command) == "" }) {
		return rules, hold, usageErrorf("--hook: the command is empty")
	}
	hold.Text = strings.Join(f.holds, ") or (")
	if len(f.holds) > 1 {
		hold.Text = "(" + hold.Text + ")"
	}
	hold.Filter, err = scope.Compile(hold.Text)
	if err != nil {
		return rules, hold, usageErrorf("--hold: %w", err)
	}
	return rules, hold, nil
}

// parseEach reads the values of a flag that may be repeated.
func parseEach[T any](
	flag string, texts []string, scope filter.Scope, parse func(filter.Scope, string) (T, error),
) (parsed []T, err error) {
	for _, text := range texts {
		one, err := parse(scope, text)
		if err != nil {
			return nil, usageErrorf("%s: %w", flag, err)
		}
		parsed = append(parsed, one)
	}
	return parsed, nil
}

// startHooks starts all the hooks, or none.
func (f *ruleFlags) startHooks(o rule.HookOptions) (hooks []*rule.Hook, err error) {
	for _, command := range f.hooks {
		hook, err := rule.StartHook(command, o)
		if err != nil {
			closeHooks(hooks)
			return nil, fmt.Errorf("--hook: %w", err)
		}
		hooks = append(hooks, hook)
	}
	return hooks, nil
}

func closeHooks(hooks []*rule.Hook) {
	for _, hook := range hooks {
		hook.Close()
	}
}
