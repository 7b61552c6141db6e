package main

import (
	"context"
	_ "embed"
	"fmt"
	"strings"
	"text/template"
	"time"

	"schedule.rs/tdset-controller/internal/testenv"
)

//go:embed trouble.yaml
var troubleTemplate string

// stageTrouble fills the namespace staging, puts it to sleep, breaks two things, and wakes it to a count of 1.
func stageTrouble(ctx context.Context, cluster *testenv.Cluster) error {
	var manifests strings.Builder
	if err := template.Must(template.New("").Funcs(template.FuncMap{"words": strings.Fields}).Parse(troubleTemplate)).Execute(&manifests, nil); err != nil {
		return err
	}
	if _, err := cluster.Kubectl(ctx, "", "create", "namespace", "staging"); err != nil {
		return err
	}
	if err := cluster.AwaitNamespace(ctx, "staging"); err != nil {
		return err
	}
	const await = "wait --timeout=5m --for="
	until := time.Now().Add(8 * time.Hour).Truncate(time.Hour).UTC().Format(time.RFC3339)
	override := `patch tds nights --type=merge -p {"spec":{"suspend":null,"override":{"replica":%d,"until":%q}}}`

	for _, phase := range []struct {
		title    string
		commands []string
	}{
		{"Filling the namespace staging with 30 workloads", []string{
			"apply -f -",
			await + "jsonpath={.status.readyReplicas}=2 deployment/search deployment/mailer",
			await + "jsonpath={.status.replicas}=1 deployment/prototype",
		}},
		{"Putting it to sleep", []string{
			fmt.Sprintf(override, 0, until),
			await + "jsonpath={.status.observedGeneration}=2 tds/nights",
			await + "condition=Ready tds/nights",
		}},
		{"Adding a quota, and deploying a mistake", []string{
			"create quota no-best-effort --hard=pods=0 --scopes=BestEffort",
			await + "jsonpath={.status.hard.pods}=0 quota/no-best-effort",
			`patch deployment search -p {"spec":{"template":{"spec":{"nodeSelector":{"disk":"nvme"}}}}}`,
		}},
		{"Waking it to one replica a workload", []string{
			fmt.Sprintf(override, 1, until),
			await + "condition=Stalled tds/nights",
		}},
	} {
		fmt.Println(phase.title)
		for _, command := range phase.commands {
			// Only kubectl apply reads the manifests.
			if _, err := cluster.Kubectl(ctx, manifests.String(), strings.Fields("--namespace=staging "+command)...); err != nil {
				return err
			}
		}
	}
	fmt.Print(`
The morning has failed in the namespace staging. Find out why with

  kubectl tdset status nights -n staging
  kubectl tdset why deployment/mailer -n staging

`)
	return nil
}
