package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const versionVariable = "github.com/jms-connector/jms-connector/internal/version.release"

var commands = []string{"./host-sim", "./plugin/jms-connector"}

type target struct{ os, arch string }

func parseTarget(name string) (target, error) {
	system, arch, found := strings.Cut(name, "/")
	if !found {
		return target{}, fmt.Errorf("a target is OS/ARCH, such as linux/amd64, not %q", name)
	}
	return target{system, arch}, nil
}

// goTool runs the go command for the target. Linux always has cgo, so that a
// missing C compiler fails the build and does not give an archive without Solace.
func (t target) goTool(args ...string) (string, error) {
	cgo := "0"
	if t.os == "linux" {
		cgo = "1"
	}
	tool := exec.Command("go", args...)
	tool.Env, tool.Stderr = append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "CGO_ENABLED="+cgo), os.Stderr
	printed, err := tool.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(printed)), nil
}

func (t target) build(version string) ([]entry, error) {
	folder, err := os.MkdirTemp("", "dist-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	build := []string{"build", "-ldflags", "-s -w -X " + versionVariable + "=" + version, "-o", folder}
	if _, err := t.goTool(append(build, commands...)...); err != nil {
		return nil, err
	}
	return read(os.DirFS(folder), 0o755, "*")
}

// linkedModules gives Go itself, and each other module that has a package in one of the target's binaries.
func (t target) linkedModules() ([]module, error) {
	toolchain, err := t.goTool("env", "GOVERSION", "GOROOT")
	if err != nil {
		return nil, err
	}
	version, root, _ := strings.Cut(toolchain, "\n")
	modules := []module{{name: "Go " + version, files: os.DirFS(root), topOnly: true}}

	list := []string{"list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"}
	listed, err := t.goTool(append(list, commands...)...)
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(listed, "\n"))) {
		name, dir, _ := strings.Cut(line, "\t")
		modules = append(modules, module{name: name, files: os.DirFS(dir)})
	}
	return modules, nil
}
