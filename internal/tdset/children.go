package tdset

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"

	"schedule.rs/tdset-controller/internal/owned"
	"schedule.rs/tdset-controller/internal/status"
	"schedule.rs/tdset-controller/pkg/schedule"
)

const portName = "tdset"

// podLabels are those of the earlier operator. They are its Deployments'
// selectors, which cannot change, and any other label would restart the pods.
func podLabels(tdset string) map[string]string {
	return map[string]string{
		"app.kubernetes.io/name":       "TDSet",
		"app.kubernetes.io/instance":   owned.LabelValue(tdset),
		"app.kubernetes.io/version":    "v1",
		"app.kubernetes.io/part-of":    "tdset-operator",
		"app.kubernetes.io/created-by": "controller-manager",
	}
}

// keepChildren keeps the Deployment and the Service, and reports on them.
func (p *pass) keepChildren(ctx context.Context, plan plan) {
	if p.tds.Spec.Container == nil {
		p.report.Note(status.Stalled(status.InvalidSpec, "Nothing to scale: write spec.container and spec.defaultReplica."))
		return
	}
	name := owned.DeploymentName(p.tds.Name)
	p.status.Target = "Deployment/" + name

	if plan.decision != nil && p.keepDeployment(ctx, name, *plan.decision) {
		p.report.Note(p.keepService(ctx))
	} else {
		p.observeChildren(name)
	}
}

// keepDeployment reports whether the TDSet has its Deployment.
func (p *pass) keepDeployment(ctx context.Context, name string, decision schedule.Decision) bool {
	deployments := p.children.Deployments
	container, err := ParseContainer(p.tds)
	valid := p.report.Note(err)
	child := owned.Child[*appsv1.Deployment]{Name: name, Labels: podLabels(p.tds.Name), Shape: func(d *appsv1.Deployment) {
		if d.Spec.Replicas == nil {
			d.Spec.Replicas = &decision.Replicas
		}
		container.shape(d)
	}}

	deployment, found := deployments.Get(p.owner, name)
	if !found && valid {
		deployment, err = deployments.Claim(ctx, p.owner, child)
		found = p.report.Note(err)
	}
	if !found {
		return false
	}

	// The count goes first and alone, so that a container that the server
	// refuses cannot hold up the morning's scale-up.
	before := *deployment.Spec.Replicas
	deployment, scaled, err := deployments.Patch(ctx, deployment, func(d *appsv1.Deployment) { d.Spec.Replicas = &decision.Replicas })
	p.report.Note(err)
	if scaled {
		p.owner.Events.Normal(ctx, "Scaled", "Scaled Deployment %s from %d to %d (%s)", name, before, decision.Replicas, decision.Rule)
	}
	if valid && err == nil {
		deployment, err = deployments.Mend(ctx, p.owner, deployment, child)
		p.report.Note(err)
	}
	p.observeDeployment(deployment)
	return true
}

func (p *pass) keepService(ctx context.Context) error {
	name, spec := owned.ServiceName(p.tds.Name), p.tds.Spec.Service
	if spec == nil || spec.Port == 0 {
		return p.children.Services.Remove(ctx, p.owner, name)
	}
	if !isPort(spec.Port) {
		return status.Stalled(status.InvalidSpec, "spec.service.port is %d: write 1 to 65535, or 0 for no Service.", spec.Port)
	}
	_, err := p.children.Services.Ensure(ctx, p.owner, owned.Service(name, podLabels(p.tds.Name), portName, int32(spec.Port)))
	if err == nil {
		p.status.ServiceName = name
	}
	return err
}

// observeChildren keeps status true while nothing may be written.
func (p *pass) observeChildren(deploymentName string) {
	if deployment, found := p.children.Deployments.Get(p.owner, deploymentName); found {
		p.observeDeployment(deployment)
	}
	if service, found := p.children.Services.Get(p.owner, owned.ServiceName(p.tds.Name)); found {
		p.status.ServiceName = service.Name
	}
}

func (p *pass) observeDeployment(deployment *appsv1.Deployment) {
	p.status.DeploymentName, p.status.ReadyReplicas = deployment.Name, deployment.Status.ReadyReplicas
	p.report.Rollout(deployment)
}
