package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// step1 keeps a Secret, a Service and a StatefulSet for each network.
func (c *controller) step1(ctx context.Context, n *network) (time.Duration, error) {
	_, err := c.syncChildren(ctx, n)
	return 0, err
}

func (c *controller) syncChildren(ctx context.Context, n *network) (*corev1.Secret, error) {
	secret, err := c.syncSecret(ctx, n)
	if err != nil {
		return nil, err
	}
	return secret, errors.Join(c.syncService(ctx, n), c.syncStatefulSet(ctx, n, secret))
}

// syncSecret never updates: a new password would lock us out of the daemons that run.
// If the cache lags, the server refuses the second create, and the first password stands.
func (c *controller) syncSecret(ctx context.Context, n *network) (*corev1.Secret, error) {
	live, err := c.secrets.Secrets(n.Namespace).Get(n.Name)
	if !apierrors.IsNotFound(err) {
		return live, checkOwner("Secret", live, n)
	}
	wanted, err := newSecret(n)
	if err != nil {
		return nil, err
	}
	return c.kube.CoreV1().Secrets(n.Namespace).Create(ctx, wanted, metav1.CreateOptions{})
}

func (c *controller) syncService(ctx context.Context, n *network) error {
	client, wanted := c.kube.CoreV1().Services(n.Namespace), newService(n)
	live, err := c.services.Services(n.Namespace).Get(n.Name)
	if apierrors.IsNotFound(err) {
		_, err = client.Create(ctx, wanted, metav1.CreateOptions{})
		return err
	}
	if err := checkOwner("Service", live, n); err != nil {
		return err
	}
	if maps.Equal(live.Spec.Selector, wanted.Spec.Selector) && equality.Semantic.DeepEqual(live.Spec.Ports, wanted.Spec.Ports) {
		return nil
	}
	edited := live.DeepCopy()
	edited.Spec.Selector, edited.Spec.Ports = wanted.Spec.Selector, wanted.Spec.Ports
	_, err = client.Update(ctx, edited, metav1.UpdateOptions{})
	return err
}

func (c *controller) syncStatefulSet(ctx context.Context, n *network, secret *corev1.Secret) error {
	client, wanted := c.kube.AppsV1().StatefulSets(n.Namespace), newStatefulSet(n, secret)
	live, err := c.statefulSets.StatefulSets(n.Namespace).Get(n.Name)
	if apierrors.IsNotFound(err) {
		_, err = client.Create(ctx, wanted, metav1.CreateOptions{})
		return err
	}
	if err := checkOwner("StatefulSet", live, n); err != nil {
		return err
	}
	// The server fills in defaults, so live never equals wanted. DeepDerivative compares only what wanted sets.
	if *live.Spec.Replicas == n.Spec.Nodes && equality.Semantic.DeepDerivative(wanted.Spec.Template, live.Spec.Template) {
		return nil
	}
	edited := live.DeepCopy()
	edited.Spec.Replicas, edited.Spec.Template = wanted.Spec.Replicas, wanted.Spec.Template
	_, err = client.Update(ctx, edited, metav1.UpdateOptions{})
	return err
}

// checkOwner also refuses the child of an earlier network of this name, which the garbage collector is about to delete.
func checkOwner(kind string, child metav1.Object, n *network) error {
	if !metav1.IsControlledBy(child, n) {
		return fmt.Errorf("the %s %s does not belong to this network", kind, child.GetName())
	}
	return nil
}
