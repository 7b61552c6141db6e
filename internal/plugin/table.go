package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/json"

	"schedule.rs/tdset-controller/internal/plugin/manifest"
	"schedule.rs/tdset-controller/internal/scaling"
)

// addConfigFlag has every command load the table of kinds first. The cluster cannot be asked for it: whoever
// could write a row there could have an administrator's kubectl tdset release write any field.
func addConfigFlag(root *cobra.Command, table *scaling.Table) {
	path := root.PersistentFlags().String("config", "", "The controller's configuration file, if that adds kinds")
	root.PersistentPreRunE = func(*cobra.Command, []string) (err error) {
		if *path == "" {
			return nil
		}
		if *table, err = loadTable(*path); err != nil {
			return fmt.Errorf("--config %s: %w", *path, err)
		}
		return nil
	}
}

func loadTable(path string) (scaling.Table, error) {
	text, err := manifest.ReadConfig(path)
	if err != nil {
		return scaling.Table{}, err
	}
	var config struct {
		Kinds     []scaling.Row `json:"kinds"`
		SkipKinds []string      `json:"skipKinds"`
	}
	unknown, err := json.UnmarshalStrict(text, &config)
	// The other keys are the controller's.
	unknown = slices.DeleteFunc(unknown, func(err error) bool { return !strings.Contains(err.Error(), `"kinds[`) })
	if err := errors.Join(append(unknown, err)...); err != nil {
		return scaling.Table{}, err
	}
	return scaling.NewTable(config.Kinds, config.SkipKinds)
}
