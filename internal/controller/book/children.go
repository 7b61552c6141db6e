package book

import (
	"crypto/sha256"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"schedule.rs/tdset-controller/internal/kube/owned"
	bookv1 "schedule.rs/tdset-controller/pkg/apis/book/v1"
)

// DefaultImage serves the pages unless --book-image names a mirror.
const DefaultImage = "busybox:1.37.0"

// Server is how the pods of all Books run.
type Server struct {
	Image string
	// FixedUser runs them as the user nobody. OpenShift refuses that, and picks a user itself.
	FixedUser bool
}

const (
	pageKey  = "index.html"
	portName = "http"
	// serve runs httpd beneath a shell. As process 1, httpd would ignore SIGTERM.
	serve = `trap 'exit 0' TERM; httpd -f -p 8080 -h /page & wait $!`
)

func childName(book *bookv1.Book) string { return owned.DeploymentName(book.Name + "-book") }

func podLabels(book *bookv1.Book) labels.Set {
	return labels.Set{"app.kubernetes.io/name": "Book", "app.kubernetes.io/instance": owned.LabelValue(book.Name)}
}

func configMap(book *bookv1.Book, html string) owned.Child[*corev1.ConfigMap] {
	return owned.Child[*corev1.ConfigMap]{Name: childName(book), Labels: podLabels(book), Shape: func(c *corev1.ConfigMap) {
		c.Data = labels.Merge(c.Data, map[string]string{pageKey: html})
	}}
}

func service(book *bookv1.Book) owned.Child[*corev1.Service] {
	return owned.Service(owned.ServiceName(book.Name+"-book"), podLabels(book), portName, 80)
}

// deployment spells out the values that the API server would fill in. Left out,
// they would look like drift in every reconcile.
func deployment(book *bookv1.Book, html string, server Server) owned.Child[*appsv1.Deployment] {
	return owned.Child[*appsv1.Deployment]{Name: childName(book), Labels: podLabels(book), Shape: func(d *appsv1.Deployment) {
		d.Spec.Replicas = book.Spec.Replicas
		// A kubelet takes up to a minute to refresh a mounted ConfigMap. With the
		// page's hash in the pod template, an edit is a rollout instead.
		metav1.SetMetaDataAnnotation(&d.Spec.Template.ObjectMeta, "schedule.rs/page-sha256", fmt.Sprintf("%x", sha256.Sum256([]byte(html))))
		shapeServer(owned.ShapePods(d, podLabels(book), "httpd"), server)

		pod := &d.Spec.Template.Spec
		pod.AutomountServiceAccountToken = new(false)
		volume := owned.Entry(&pod.Volumes, corev1.Volume{Name: "page"}, func(v corev1.Volume) bool { return v.Name == "page" })
		volume.VolumeSource = corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: childName(book)}, DefaultMode: new(int32(0o444)),
		}}
	}}
}

func shapeServer(c *corev1.Container, server Server) {
	c.Image, c.Command, c.Args = server.Image, []string{"sh", "-c", serve}, nil
	owned.ShapePort(c, portName, 8080)
	mount := corev1.VolumeMount{Name: "page", MountPath: "/page", ReadOnly: true}
	*owned.Entry(&c.VolumeMounts, mount, func(m corev1.VolumeMount) bool { return m.MountPath == mount.MountPath }) = mount
	c.ReadinessProbe = &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/", Port: intstr.FromString(portName), Scheme: corev1.URISchemeHTTP}},
		PeriodSeconds: 5, TimeoutSeconds: 2, SuccessThreshold: 1, FailureThreshold: 3,
	}
	c.Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("5m"), corev1.ResourceMemory: resource.MustParse("8Mi")}
	// What the restricted Pod Security level asks for, and a read-only root.
	c.SecurityContext = &corev1.SecurityContext{
		RunAsNonRoot: new(true), AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
		Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	if server.FixedUser {
		c.SecurityContext.RunAsUser = new(int64(65534))
	}
}
