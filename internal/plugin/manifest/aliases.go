package manifest

import (
	"bytes"
	"errors"

	"go.yaml.in/yaml/v3"
)

// maxAliased is how much text YAML aliases may add to the input. An alias
// takes three bytes, and can stand for a whole document.
const maxAliased = 8 << 20

var errTooManyAliases = errors.New("YAML aliases repeat over 8 MiB of the input: use fewer or smaller ones")

// aliasBudget counts what aliases have added so far.
type aliasBudget struct{ used int }

// spend measures a document's aliases, without expanding them.
func (b *aliasBudget) spend(text []byte) error {
	if !bytes.Contains(text, []byte("&")) || !bytes.Contains(text, []byte("*")) {
		return nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return err
	}
	added, sizes := 0, map[*yaml.Node]int{}
	var measure func(*yaml.Node) int
	measure = func(node *yaml.Node) int {
		// An anchor comes before its aliases, so its size is known.
		size := sizes[node.Alias]
		added = min(added+size, maxAliased+1)
		size += len(node.Value) + len(`"",`)
		for _, child := range node.Content {
			size = min(size+measure(child), maxAliased+1)
		}
		if node.Anchor != "" {
			sizes[node] = size
		}
		return size
	}
	if measure(&document); b.used+added > maxAliased {
		return errTooManyAliases
	}
	b.used += added
	return nil
}
