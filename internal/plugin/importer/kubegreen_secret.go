package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"schedule.rs/tdset-controller/internal/scaling"
)

// readSleepInfoSecret adds the sizes that kube-green keeps while a SleepInfo sleeps.
func (t *translation) readSleepInfoSecret(sleepInfo Object) error {
	if !t.WithSaved {
		return nil
	}
	o, err := t.get(secretKind, sleepInfo.Namespace, "sleepinfo-"+sleepInfo.Name)
	if o == nil || err != nil {
		return err
	}
	var secret corev1.Secret
	var saved []Saved
	if err = json.Unmarshal(o.JSON, &secret); err == nil {
		saved, err = savedIn(&secret)
	}
	if err != nil {
		t.UnreadSizes = append(t.UnreadSizes, fmt.Sprintf("The sizes in %v cannot be read: %v", o, err))
	}
	t.Saved = append(t.Saved, saved...)
	return nil
}

// savedIn reads both of kube-green's formats.
func savedIn(secret *corev1.Secret) (saved []Saved, _ error) {
	if string(secret.Data["operation-type"]) != "SLEEP" {
		return nil, nil
	}
	var patches map[string]map[string]string
	var deployments, cronJobs []struct {
		Name     string
		Replicas int32
		Suspend  bool
	}
	decode := func(key string, into any) error {
		if len(secret.Data[key]) == 0 {
			return nil
		}
		return json.Unmarshal(secret.Data[key], into)
	}
	if err := cmp.Or(decode("original-resource-info", &patches), decode("deployment-replicas", &deployments), decode("cronjobs-info", &cronJobs)); err != nil {
		return nil, err
	}

	add := func(kind schema.GroupKind, name, patch string) {
		saved = append(saved, Saved{Workload: scaling.Ref{GroupKind: kind, Namespace: secret.Namespace, Name: name}, Restore: []byte(patch)})
	}
	for _, kind := range slices.Sorted(maps.Keys(patches)) {
		for _, name := range slices.Sorted(maps.Keys(patches[kind])) {
			add(schema.ParseGroupKind(kind), name, patches[kind][name])
		}
	}
	for _, d := range deployments {
		add(scaling.Deployment.GroupKind, d.Name, fmt.Sprintf(`{"spec":{"replicas":%d}}`, d.Replicas))
	}
	for _, c := range cronJobs {
		add(cronJob, c.Name, fmt.Sprintf(`{"spec":{"suspend":%t}}`, c.Suspend))
	}
	return saved, nil
}
