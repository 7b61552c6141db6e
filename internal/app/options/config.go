package options

import (
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/json"

	"schedule.rs/tdset-controller/internal/plugin/manifest"
)

// load sets what a file names, and leaves the rest.
func (o *Options) load(path string) error {
	text, err := manifest.ReadConfig(path)
	if err != nil {
		return err
	}
	content := struct {
		metav1.TypeMeta `json:",inline"`
		*Options
	}{Options: o}
	unknown, err := json.UnmarshalStrict(text, &content)
	return errors.Join(append(unknown, err)...)
}
