// Package artifacts lets the programs carry the CRDs.
package artifacts

import (
	"embed"
	"io/fs"
)

//go:embed crds/*.yaml
var files embed.FS

// CRDs returns each CRD as a YAML document that starts with "---".
func CRDs() (documents [][]byte) {
	// What is embedded can always be read.
	names, _ := fs.Glob(files, "crds/*.yaml")
	for _, name := range names {
		document, _ := files.ReadFile(name)
		documents = append(documents, document)
	}
	return documents
}
