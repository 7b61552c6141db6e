// Package version says which build is running.
package version

import "runtime/debug"

// release is the chart's appVersion. make image and make dist stamp the exact version.
const release = "v0.1.0"

var stamped string

// String returns the stamped version, else the one that the Go tool took from Git.
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return release + "+source"
}
