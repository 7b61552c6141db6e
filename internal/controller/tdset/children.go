package tdset

import (
	"context"
	"math"

	appsv1 "k8s.io/api/apps/v1"

	"schedule.rs/tdset-controller/internal/kube/owned"
	"schedule.rs/tdset-controller/internal/kube/status"
	"schedule.rs/tdset-controller/internal/validation/container"
	"schedule.rs/tdset-controller/pkg/schedule"
)

// keepChildren keeps the Deployment and the Service, and reports on them.
func (p *pass) keepChildren(ctx context.Context, plan plan) {
	if p.tds.Spec.Container == nil {
		p.report.Note(status.Stalled(status.InvalidSpec, "Nothing to scale: write spec.container and spec.defaultReplica."))
		return
	}
	name := owned.DeploymentName(p.tds.Name)
	p.status.Target, p.wanted[targetOf(p.tds)] = "Deployment/"+name, true

	if !plan.Released && p.keepDeployment(ctx, name, plan.Decision) {
		p.report.Note(p.keepService(ctx))
	} else {
		p.observeChildren(name)
	}
}

// keepDeployment reports whether the TDSet has its Deployment.
func (p *pass) keepDeployment(ctx context.Context, name string, decision schedule.Decision) bool {
	deployments := p.Children.Deployments
	pods, errs := container.Parse(p.tds)
	valid := errs == nil
	if !valid {
		p.report.Note(status.Stalled(status.InvalidSpec, "%v.", errs.ToAggregate()))
	}
	child := owned.Child[*appsv1.Deployment]{Name: name, Labels: pods.Labels, Shape: func(d *appsv1.Deployment) {
		if d.Spec.Replicas == nil {
			d.Spec.Replicas = &decision.Replicas
		}
		pods.Shape(d)
	}}

	var err error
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
	if size := p.ownDeploymentSize(ctx, decision, before); size != before {
		if deployment, err = p.Children.Scale(ctx, deployment, size); p.report.Note(err) {
			p.scaled = true
			p.owner.Events.Normal(ctx, "Scaled", "Scaled Deployment %s from %d to %d (%s)", name, before, size, decision.Rule)
		}
	}
	if valid && err == nil {
		deployment, err = deployments.Mend(ctx, p.owner, deployment, child)
		p.report.Note(err)
	}
	p.observeDeployment(deployment)
	return true
}

// ownDeploymentSize returns the size to write. With an HPA, the count goes there.
func (p *pass) ownDeploymentSize(ctx context.Context, decision schedule.Decision, size int32) int32 {
	hpa, err := p.hpaOf(targetOf(p.tds))
	if !p.report.Note(err) || decision.Suspended {
		return size
	}
	if hpa != nil && decision.Replicas > 0 {
		if p.boundOwnHPA(ctx, decision, hpa); size > 0 {
			return size
		}
	}
	return decision.Replicas
}

func (p *pass) keepService(ctx context.Context) error {
	name, spec := owned.ServiceName(p.tds.Name), p.tds.Spec.Service
	if spec == nil || spec.Port == 0 {
		return p.Children.Services.Remove(ctx, p.owner, name)
	}
	if spec.Port < 0 || spec.Port > math.MaxUint16 {
		return status.Stalled(status.InvalidSpec, "spec.service.port is %d: write 1 to 65535, or 0 for no Service.", spec.Port)
	}
	_, err := p.Children.Services.Ensure(ctx, p.owner, owned.Service(name, container.PodLabels(p.tds.Name), container.PortName, int32(spec.Port)))
	if err == nil {
		p.status.ServiceName = name
	}
	return err
}

// observeChildren keeps status true while nothing may be written.
func (p *pass) observeChildren(deploymentName string) {
	if deployment, found := p.Children.Deployments.Get(p.owner, deploymentName); found {
		p.observeDeployment(deployment)
	}
	if service, found := p.Children.Services.Get(p.owner, owned.ServiceName(p.tds.Name)); found {
		p.status.ServiceName = service.Name
	}
}

func (p *pass) observeDeployment(deployment *appsv1.Deployment) {
	p.status.DeploymentName, p.status.ReadyReplicas = deployment.Name, deployment.Status.ReadyReplicas
	p.report.Rollout(deployment)
}
