package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// completeChoices has the shell offer, for each flag of a field with options, those that the plugin declares.
func completeChoices(command *cobra.Command) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		declared, ok := flag.Value.(*fieldFlag)
		if !ok || len(declared.field.Options) == 0 {
			return
		}
		var choices []cobra.Completion
		for _, option := range declared.field.Options {
			choices = append(choices, cobra.CompletionWithDesc(option.Value, option.Label))
		}
		// This fails only for a flag that is missing, or that completes already.
		_ = command.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	})
}
