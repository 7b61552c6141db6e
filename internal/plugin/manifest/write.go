package manifest

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/observe/timeline"
)

// Write prints an object as a person would: its fields in the order of its type, and each entry of a list on one line.
func Write(w io.Writer, comment string, obj runtime.Object) error {
	text, err := json.Marshal(obj)
	if err != nil {
		return err
	}
	// JSON is YAML, and a Node keeps its order.
	var document yamlv3.Node
	if err := yamlv3.Unmarshal(text, &document); err != nil {
		return err
	}
	root := document.Content[0]
	restyle(root, false)
	// The type puts kind before apiVersion.
	root.Content[0], root.Content[1], root.Content[2], root.Content[3] = root.Content[2], root.Content[3], root.Content[0], root.Content[1]

	_, err = io.WriteString(w, "---\n# "+timeline.Printable(comment)+"\n")
	encoder := yamlv3.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(err, encoder.Encode(root), encoder.Close())
}

var word = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)

func restyle(node *yamlv3.Node, inList bool) {
	switch node.Kind {
	case yamlv3.ScalarNode:
		// To kubectl's parser, words such as no and on are booleans.
		if asRead, _ := yaml.YAMLToJSON([]byte(node.Value)); word.MatchString(node.Value) && string(asRead) == `"`+node.Value+`"` {
			node.Style = 0
		}
	case yamlv3.MappingNode:
		if !inList {
			node.Style = 0
		}
	case yamlv3.SequenceNode:
		if inList = true; len(node.Content) > 0 && node.Content[0].Kind == yamlv3.MappingNode {
			node.Style = 0
		}
	}
	for _, child := range node.Content {
		restyle(child, inList)
	}
}
