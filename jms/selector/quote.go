package selector

import "strings"

// Quote writes text as a selector's string literal, so that it stays text whatever it holds.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
