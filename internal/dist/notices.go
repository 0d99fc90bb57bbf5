package main

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
)

const preamble = `The programs in this archive contain the software below, unmodified, under the terms that follow each name.
The source of each Go module is published under its name and version: "go mod download NAME@VERSION" fetches it.
`

var (
	noticeName = regexp.MustCompile(`(?i)^(.*[-_])?((un)?licen[cs]es?|copying|copyright|notice|patents)([-_.].*)?$`)
	sourceName = regexp.MustCompile(`\.(go|c|h|sh|py|ya?ml|json)$`)
)

type module struct {
	name  string
	files fs.FS
	// topOnly leaves out the folders. They are searched otherwise, as Solace keeps the licence of its native library in one.
	topOnly bool
}

// notices quotes every licence and notice of the modules. A module with none fails the release.
func notices(modules []module) ([]byte, error) {
	text := []byte(preamble)
	for _, m := range modules {
		paths, err := m.noticePaths()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.name, err)
		}
		if len(paths) == 0 {
			return nil, fmt.Errorf("%s has no licence file, so it cannot be handed on", m.name)
		}
		for _, path := range paths {
			content, err := fs.ReadFile(m.files, path)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", m.name, err)
			}
			text = fmt.Appendf(text, "\n%[1]s\n%s: %s\n%[1]s\n\n%[4]s\n", strings.Repeat("=", 80), m.name, path, content)
		}
	}
	return text, nil
}

func (m module) noticePaths() (paths []string, err error) {
	err = fs.WalkDir(m.files, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case entry.IsDir() && (m.topOnly || entry.Name() == "testdata"):
			return fs.SkipDir
		case !entry.IsDir() && noticeName.MatchString(entry.Name()) && !sourceName.MatchString(entry.Name()):
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}
