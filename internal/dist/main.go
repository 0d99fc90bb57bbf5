// Command dist builds the release archives and their checksums. make dist runs it in the module's root.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// companions go into each archive, beside the binaries and the notices, under the paths that they have here.
var companions = []string{
	"LICENSE", "README.md", "CHANGELOG.md", "docs/*.md", "docs/*.png", "plugin/protocol/v1/connector.proto", "schemas/*/*.json",
	"examples/*.json", "examples/*/*.yaml", "examples/*/*.json", "examples/invoices/outbox/*.xml", "examples/orders/api/main.go",
}

func main() {
	version := flag.String("version", "devel", "the name of the release")
	out := flag.String("out", "dist", "the folder for the archives")
	targets := flag.String("targets", "linux/"+runtime.GOARCH+" darwin/arm64 darwin/amd64 windows/amd64", "each OS/ARCH to build for")
	flag.Parse()
	log.SetFlags(0)
	if err := release(*version, *out, strings.Fields(*targets)); err != nil {
		log.Fatal("dist: ", err)
	}
}

func release(version, out string, targets []string) error {
	if version == "" || strings.ContainsAny(version, `/\ '"`) {
		return fmt.Errorf("the version %q cannot be part of a file's name", version)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	var checksums []byte
	for _, name := range targets {
		target, err := parseTarget(name)
		if err != nil {
			return err
		}
		file, archive, err := pack(target, version)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := os.WriteFile(filepath.Join(out, file), archive, 0o644); err != nil {
			return err
		}
		checksums = fmt.Appendf(checksums, "%x  %s\n", sha256.Sum256(archive), file)
		fmt.Println(filepath.Join(out, file))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), checksums, 0o644)
}

// pack makes the archive of one target, which holds one folder of the same name.
func pack(target target, version string) (file string, archive []byte, err error) {
	entries, err := contents(target, version)
	if err != nil {
		return "", nil, err
	}
	name := fmt.Sprintf("jms-connector-%s-%s-%s", version, target.os, target.arch)
	extension, compress := ".tar.gz", tarball
	if target.os == "windows" {
		extension, compress = ".zip", zipped
	}
	archive, err = compress(name, entries)
	return name + extension, archive, err
}

func contents(target target, version string) ([]entry, error) {
	documents, err := read(os.DirFS("."), 0o644, companions...)
	if err != nil {
		return nil, fmt.Errorf("%w: run this in the module's root", err)
	}
	modules, err := target.linkedModules()
	if err != nil {
		return nil, err
	}
	text, err := notices(modules)
	if err != nil {
		return nil, err
	}
	programs, err := target.build(version)
	return slices.Concat(programs, documents, []entry{{path: "THIRD-PARTY-NOTICES.txt", mode: 0o644, content: text}}), err
}

// read fails for a pattern that matches nothing.
func read(files fs.FS, mode fs.FileMode, patterns ...string) (entries []entry, _ error) {
	for _, pattern := range patterns {
		paths, _ := fs.Glob(files, pattern) // The patterns are well-formed.
		if len(paths) == 0 {
			return nil, fmt.Errorf("there is no %s", pattern)
		}
		for _, path := range paths {
			content, err := fs.ReadFile(files, path)
			if err != nil {
				return nil, err
			}
			entries = append(entries, entry{path: path, mode: mode, content: content})
		}
	}
	return entries, nil
}
