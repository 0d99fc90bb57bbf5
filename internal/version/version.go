// Package version tells which build of the project is running.
package version

import "runtime/debug"

// release is set by the linker, in the binaries that make dist builds.
var release string

// String gives the release's name, or else the module version that the Go toolchain stamped into the binary, or "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
