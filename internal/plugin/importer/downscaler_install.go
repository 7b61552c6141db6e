package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"schedule.rs/tdset-controller/internal/scaling"
)

// install is how a downscaler was started. Without its Deployment it is empty.
type install struct {
	deployment *Object
	flags, env map[string]string
}

// setting returns a flag, or else a variable of the environment, or else the tool's default.
func (i install) setting(flag, variable, byDefault string) string {
	if value, found := i.flags[flag]; found {
		return value
	} else if value, found := i.env[variable]; found {
		return value
	}
	return byDefault
}

// list splits a setting at its commas.
func (i install) list(flag, variable, byDefault string) (entries []string) {
	for entry := range strings.SplitSeq(i.setting(flag, variable, byDefault), ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

// findInstall knows the downscaler by its image. It may run in any namespace.
func (t *translation) findInstall(d *downscaler) (found install, _ error) {
	deployments, err := t.Source.Find(scaling.Deployment.GroupKind, metav1.NamespaceAll, "")
	if err != nil && !apierrors.IsForbidden(err) {
		return found, err
	}
	for _, o := range deployments {
		var deployment appsv1.Deployment
		// What does not decode is another program's, or is no downscaler that could run.
		_ = json.Unmarshal(o.JSON, &deployment)
		for _, c := range deployment.Spec.Template.Spec.Containers {
			if image, _, _ := strings.Cut(strings.ReplaceAll(path.Base(c.Image), "@", ":"), ":"); !slices.Contains(d.images, image) {
				continue
			} else if found.deployment != nil {
				return found, fmt.Errorf("both %v and %v run %s: save the objects of one with kubectl get -o yaml, and pass them with -f", found.deployment, o, d.name)
			}
			found = install{deployment: &o, flags: flagsIn(slices.Concat(c.Command, c.Args))}
			if found.env, err = t.environmentOf(o, c); err != nil {
				return found, err
			}
		}
	}
	if found.deployment == nil {
		t.note("No Deployment of %s could be read, so its flags are taken to be the defaults: only Deployments sleep, and only by annotations. New ones get no grace period.", d.name)
	}
	return found, nil
}

// sharedFlags are those of both tools that are translated, or that change no size.
const sharedFlags = "default-uptime default-downtime upscale-period downscale-period downtime-replicas grace-period include-resources namespace " +
	"exclude-namespaces exclude-deployments matching-labels dry-run once interval debug json-logs qps burst max-retries-on-conflict"

// checkFlags names the flags that are not translated. It reports whether the downscaler scales anything.
func (d *downscaling) checkFlags() bool {
	for _, flag := range slices.Sorted(maps.Keys(d.install.flags)) {
		if !slices.Contains(strings.Fields(sharedFlags+" "+d.flags), flag) {
			d.leaveOut(fmt.Sprintf("The flag --%s of %s", flag, d.installName()), errors.New("a TDSet has nothing like it"))
		}
	}
	if isDryRun, _ := strconv.ParseBool(d.install.flags["dry-run"]); isDryRun {
		d.leaveOut(d.installName(), errors.New("it runs with --dry-run, and so scales nothing: to translate it anyway, pass a copy without that flag with -f"))
		return false
	}
	return true
}

// flagsIn reads --name=value, --name value and --name.
func flagsIn(args []string) map[string]string {
	flags := map[string]string{}
	for i, arg := range args {
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch {
		case !strings.HasPrefix(arg, "-") || arg == "-m":
			// With -m, Python is told what to run.
		case hasValue:
			flags[name] = value
		case i+1 < len(args) && !strings.HasPrefix(args[i+1], "-"):
			flags[name] = args[i+1]
		default:
			flags[name] = "true"
		}
	}
	return flags
}

// environmentOf reads ConfigMaps, where the downscalers' charts keep the settings, and no Secrets.
func (t *translation) environmentOf(deployment Object, c corev1.Container) (map[string]string, error) {
	env := map[string]string{}
	for _, from := range c.EnvFrom {
		if from.ConfigMapRef == nil {
			t.note("%v takes variables from a Secret, which is not read.", deployment)
			continue
		}
		data, err := t.configMapOf(deployment, from.ConfigMapRef.Name)
		if err != nil {
			return nil, err
		}
		for key, value := range data {
			env[from.Prefix+key] = value
		}
	}
	for _, variable := range c.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
			env[variable.Name] = variable.Value
		case from.ConfigMapKeyRef != nil:
			data, err := t.configMapOf(deployment, from.ConfigMapKeyRef.Name)
			if err != nil {
				return nil, err
			} else if value, found := data[from.ConfigMapKeyRef.Key]; found {
				env[variable.Name] = value
			}
		case from.FieldRef != nil && from.FieldRef.FieldPath == "metadata.namespace":
			env[variable.Name] = deployment.Namespace
		case from.SecretKeyRef != nil:
			t.note("%v takes %s from a Secret, which is not read.", deployment, variable.Name)
		}
	}
	return env, nil
}

func (t *translation) configMapOf(deployment Object, name string) (map[string]string, error) {
	o, err := t.get(configMapKind, deployment.Namespace, name)
	if o == nil {
		if err == nil && !t.IsCluster {
			t.note("%v takes variables from the ConfigMap %s, which is not in the input.", deployment, name)
		}
		return nil, err
	}
	var configMap corev1.ConfigMap
	if err := json.Unmarshal(o.JSON, &configMap); err != nil {
		return nil, fmt.Errorf("%v: %w", o, err)
	}
	return configMap.Data, nil
}
