package expression

import (
	"fmt"
	"strings"
)

// FileName fills in a path. Only the template and fixed names may have folders in them.
func (t *Template) FileName(scope Scope, isFixed func(name string) bool) (string, error) {
	return t.fill(scope, func(f filling) (string, error) {
		if !all(f.hole.names, isFixed) && (strings.ContainsAny(f.text, "/\\\x00") || f.text == "..") {
			return "", fmt.Errorf("%q is a path, and not part of a file's name", f.text)
		}
		return f.text, nil
	})
}
