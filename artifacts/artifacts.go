// Package artifacts lets the programs carry the CRDs.
package artifacts

import "embed"

// CRDs holds crds/*.yaml.
//
//go:embed crds/*.yaml
var CRDs embed.FS
