package options

import (
	"errors"
	"fmt"
	"io"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"schedule.rs/tdset-controller/internal/plugin/manifest"
)

const maxConfigSize = 1 << 20

// Users keep files of this version. Every later release must read them.
var configType = metav1.TypeMeta{APIVersion: "config.schedule.rs/v1alpha1", Kind: "ControllerConfiguration"}

// load sets what a file names, and leaves the rest.
func (o *Options) load(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxConfigSize+1))
	if err != nil {
		return err
	} else if len(text) > maxConfigSize {
		return errors.New("it is over 1 MiB")
	}
	documents := manifest.Parse(path, text)
	switch {
	case len(documents) != 1:
		return fmt.Errorf("it has %d documents: write one", len(documents))
	case documents[0].Err != nil:
		return documents[0].Err
	case documents[0].TypeMeta != configType:
		return fmt.Errorf("start it with apiVersion: %s and kind: %s", configType.APIVersion, configType.Kind)
	}
	// Only the YAML parser can see a key that is given twice.
	if _, err := yaml.YAMLToJSONStrict(manifest.PlainUTF8(text)); err != nil {
		return err
	}
	content := struct {
		metav1.TypeMeta `json:",inline"`
		*Options
	}{Options: o}
	unknown, err := json.UnmarshalStrict(documents[0].JSON, &content)
	return errors.Join(append(unknown, err)...)
}
