package main

import (
	"crypto/rand"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/util/cert"
)

// This file says what the children look like. It sends no request.

const (
	// image has btcd on its PATH. None is published under this name: the lesson's clusters bring their own.
	image             = "btcd:v0.26.2"
	peerPort, rpcPort = 18555, 18556
	rpcUser           = "controller"
	// certificateName is the name in each node's certificate. Addresses change with every pod.
	certificateName = "btcd"
	// nobody is paid for the mined blocks. Its hash is all zeros, so no one has its key.
	nobody = "SMJ12qn9jNCCXJnTYRz5Yu9ZenERqvYwfg"
)

func childMeta(n *network) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: n.Name, Namespace: n.Namespace, Labels: map[string]string{networkLabel: n.Name},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(n, networkKind)},
	}
}

// newSecret gives other credentials each time.
func newSecret(n *network) (*corev1.Secret, error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey(certificateName, nil, nil)
	password := rand.Text()
	return &corev1.Secret{ObjectMeta: childMeta(n), Immutable: new(true), Data: map[string][]byte{
		"tls.crt": certificate, "tls.key": key, "password": []byte(password),
		// In a file, the password is not on the daemon's command line.
		"btcd.conf": fmt.Appendf(nil, "rpcuser=%s\nrpcpass=%s\n", rpcUser, password),
	}}, err
}

// newService is headless: it has no address of its own, and gives each pod a name in DNS.
func newService(n *network) *corev1.Service {
	meta := childMeta(n)
	// This spells out the server's defaults, so that the ports can be compared.
	port := func(name string, number int32) corev1.ServicePort {
		return corev1.ServicePort{Name: name, Port: number, TargetPort: intstr.FromInt32(number), Protocol: corev1.ProtocolTCP}
	}
	return &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone, Selector: meta.Labels,
		Ports: []corev1.ServicePort{port("peers", peerPort), port("rpc", rpcPort)},
	}}
}

// secretAnnotation has the Secret's UID, so that a new Secret restarts the pods.
const secretAnnotation = "lessons.example/secret"

func newStatefulSet(n *network, secret *corev1.Secret) *appsv1.StatefulSet {
	meta := childMeta(n)
	daemon := corev1.Container{
		Name: "btcd", Image: image, WorkingDir: "/node",
		Command: []string{
			"btcd", "--simnet", "--datadir=data", "--logdir=data", "--miningaddr=" + nobody,
			"--configfile=secret/btcd.conf", "--rpccert=secret/tls.crt", "--rpckey=secret/tls.key",
			fmt.Sprint("--listen=$(POD_IP):", peerPort), fmt.Sprint("--rpclisten=$(POD_IP):", rpcPort),
		},
		Env:          []corev1.EnvVar{{Name: "POD_IP", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "status.podIP"}}}},
		VolumeMounts: []corev1.VolumeMount{{Name: "secret", MountPath: "/node/secret"}},
	}
	return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{
		Replicas: &n.Spec.Nodes, ServiceName: n.Name, PodManagementPolicy: appsv1.ParallelPodManagement,
		Selector: &metav1.LabelSelector{MatchLabels: meta.Labels},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: meta.Labels, Annotations: map[string]string{secretAnnotation: string(secret.UID)}},
			Spec: corev1.PodSpec{
				Containers: []corev1.Container{daemon},
				Volumes:    []corev1.Volume{{Name: "secret", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret.Name}}}},
			},
		},
	}}
}
