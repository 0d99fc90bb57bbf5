// Command dist builds the release archives and their checksums. make dist runs it in the module's root.
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// companions go into each archive, beside the binaries and the notices, under the paths that they have here.
var companions = []string{"LICENSE", "*.md", "docs/*.md", "plugin/protocol/v1/connector.proto", "schemas/*/*.json"}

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
	stage, err := os.MkdirTemp("", "dist-")
	if err != nil {
		return "", nil, err
	}
	defer func() { _ = os.RemoveAll(stage) }()
	name := fmt.Sprintf("jms-connector-%s-%s-%s", version, target.os, target.arch)
	if err := fill(filepath.Join(stage, name), target, version); err != nil {
		return "", nil, err
	}
	extension, compress := ".tar.gz", tarball
	if target.os == "windows" {
		extension, compress = ".zip", zipped
	}
	archive, err = compress(os.DirFS(stage))
	return name + extension, archive, err
}

func fill(folder string, target target, version string) error {
	if err := target.build(folder, version); err != nil {
		return err
	}
	for _, pattern := range companions {
		paths, _ := filepath.Glob(pattern) // The patterns are well-formed.
		if len(paths) == 0 {
			return fmt.Errorf("there is no %s: run this in the module's root", pattern)
		}
		for _, path := range paths {
			if err := copyFile(path, filepath.Join(folder, path)); err != nil {
				return err
			}
		}
	}
	modules, err := target.linkedModules()
	if err != nil {
		return err
	}
	text, err := notices(modules)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "THIRD-PARTY-NOTICES.txt"), text, 0o644)
}

func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o644)
}
