package tdset

import (
	"context"
	"errors"
	"math"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/tools/cache"

	"schedule.rs/tdset-controller/internal/controller/policy"
	"schedule.rs/tdset-controller/internal/controller/workload"
	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/scaling"
	"schedule.rs/tdset-controller/internal/validation/container"
	schedulev1 "schedule.rs/tdset-controller/pkg/apis/schedule/v1"
)

// syncContainer syncs the Deployment and the Service that a TDSet owns.
func (r *Reconciler) syncContainer(ctx context.Context, owner owned.Owner, tds *schedulev1.TDSet, current *policy.Compiled) error {
	if tds.Spec.Container == nil {
		return status.Stalled(status.InvalidSpec, "Nothing to scale: write spec.container and spec.defaultReplica.")
	}
	if current.Released {
		// The schedule is invalid, so there is no count to run.
		return nil
	}
	var specErr error
	pods, errs := container.Parse(tds)
	if errs != nil {
		specErr = status.Stalled(status.InvalidSpec, "%v.", errs.ToAggregate())
	}
	child := owned.Child[*appsv1.Deployment]{Name: current.Target.Name, Labels: pods.Labels, Shape: func(d *appsv1.Deployment) {
		if d.Spec.Replicas == nil {
			d.Spec.Replicas = new(current.Replicas)
		}
		pods.Shape(d)
	}}

	// 1. Find the Deployment, or create it.
	deployment, found := r.Children.Deployments.Get(owner, child.Name)
	if !found {
		if specErr != nil {
			return specErr
		}
		var err error
		if deployment, err = r.Children.Deployments.CreateOrAdopt(ctx, owner, child); err != nil {
			return err
		}
	}

	// 2. Write the count first and alone, so that a container that the server
	// refuses cannot hold up the morning's scale-up.
	deployment, scaleErr := r.scale(ctx, tds, deployment, current)

	// 3. Undo drift in the rest of the Deployment, and in the Service.
	var driftErr error
	if specErr == nil && !errors.Is(scaleErr, status.ErrOutdated) {
		_, driftErr = r.Children.Deployments.PatchIfChanged(ctx, owner, deployment, child)
	}
	return errors.Join(specErr, scaleErr, driftErr, r.syncService(ctx, owner, tds))
}

// scale gives the Deployment its count, and returns it as it then is.
func (r *Reconciler) scale(ctx context.Context, tds *schedulev1.TDSet, d *appsv1.Deployment, current *policy.Compiled) (*appsv1.Deployment, error) {
	hpas := r.Workloads.Autoscalers(current.Target)
	if err := r.Workloads.CheckAutoscalers(current.Target); err != nil {
		return d, err
	}
	// With an HPA, the workload controller sets its bounds, and we only scale to and from zero.
	from, to := *d.Spec.Replicas, current.Replicas
	if from == to || current.Suspended || len(hpas) > 0 && from > 0 && to > 0 {
		return d, nil
	}
	d, err := r.Children.Scale(ctx, d, to)
	if err != nil {
		return d, err
	}
	change := workload.NewChange(scaling.Deployment, d.Name, scaling.Size{Min: from}, scaling.Size{Min: to})
	change.Holder, change.Kind, change.Name, change.UID = &current.Policy, scaling.Deployment, d.Name, d.UID
	change.Trace(ctx, current.Target, &current.Policy, false)
	r.Scaled(cache.MetaObjectToName(tds), change)
	return d, nil
}

func (r *Reconciler) syncService(ctx context.Context, owner owned.Owner, tds *schedulev1.TDSet) error {
	name, spec := owned.ServiceName(tds.Name), tds.Spec.Service
	if spec == nil || spec.Port == 0 {
		return r.Children.Services.Remove(ctx, owner, name)
	}
	if spec.Port < 0 || spec.Port > math.MaxUint16 {
		return status.Stalled(status.InvalidSpec, "spec.service.port is %d: write 1 to 65535, or 0 for no Service.", spec.Port)
	}
	_, err := r.Children.Services.Ensure(ctx, owner, owned.Service(name, container.PodLabels(tds.Name), container.PortName, int32(spec.Port)))
	return err
}
