// Package version says which build is running.
package version

import "runtime/debug"

// String returns the version that the Go tool took from Git when it built the program.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
