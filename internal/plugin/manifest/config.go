package manifest

import (
	"errors"
	"fmt"
	"io"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

const maxConfigSize = 1 << 20

// Users keep files of this version. Every later release must read them.
var configType = metav1.TypeMeta{APIVersion: "config.schedule.rs/v1alpha1", Kind: "ControllerConfiguration"}

// ReadConfig returns the controller's configuration file as JSON. The plugin reads the table of kinds from it too.
func ReadConfig(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxConfigSize+1))
	if err != nil {
		return nil, err
	} else if len(text) > maxConfigSize {
		return nil, errors.New("it is over 1 MiB")
	}
	documents := Parse(path, text)
	switch {
	case len(documents) != 1:
		return nil, fmt.Errorf("it has %d documents: write one", len(documents))
	case documents[0].Err != nil:
		return nil, documents[0].Err
	case documents[0].TypeMeta != configType:
		return nil, fmt.Errorf("start it with apiVersion: %s and kind: %s", configType.APIVersion, configType.Kind)
	}
	// Only the YAML parser can see a key that is given twice.
	_, err = yaml.YAMLToJSONStrict(PlainUTF8(text))
	return documents[0].JSON, err
}
