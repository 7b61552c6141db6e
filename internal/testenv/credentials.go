package testenv

import (
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

func (c *Cluster) writeCredentials(server string) error {
	serverCert, serverKey, err := cert.GenerateSelfSignedCertKey(c.address, []net.IP{net.IPv4(10, 96, 0, 1)}, nil)
	if err != nil {
		return err
	}
	accountsKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	token := rand.Text()
	for name, content := range map[string][]byte{
		"server.crt": serverCert, "server.key": serverKey, "accounts.key": accountsKey,
		"tokens.csv": []byte(token + ",admin,admin,system:masters\n"),
	} {
		if err := os.WriteFile(filepath.Join(c.Dir, name), content, 0o600); err != nil {
			return err
		}
	}
	c.Config = &rest.Config{Host: server, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: serverCert}, QPS: -1}
	if c.Kube, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	return WriteKubeconfig(c.Kubeconfig, c.Config)
}

// WriteKubeconfig saves the server, its certificate and the token of config.
func WriteKubeconfig(path string, config *rest.Config) error {
	const name = "tdset-local"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: config.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}

// WriteWebhookCertificate saves a new tls.crt and tls.key for loopback in dir,
// and returns the bundle by which the API server can trust them.
func WriteWebhookCertificate(dir string) (caBundle []byte, err error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, nil)
	if err != nil {
		return nil, err
	}
	return certificate, errors.Join(os.WriteFile(filepath.Join(dir, "tls.crt"), certificate, 0o600), os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600))
}
