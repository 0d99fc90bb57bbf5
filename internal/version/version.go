// Package version tells which build of the project is running.
package version

import "runtime/debug"

// String gives the module version that the Go toolchain stamped into the binary, or "devel".
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
