"""A real kube-apiserver judges packaging/kubernetes and the daemon's labels. There is no kubelet, so no pod runs."""

import json

import pytest
from sandbox import BINARY
from site_of_servers import PACKAGING, TOKEN, free_ports

MANIFESTS = PACKAGING / "kubernetes"


@pytest.fixture
def kubectl(site):
    client, peer, port = free_ports(3)
    store, peers = f"http://127.0.0.1:{client}", f"http://127.0.0.1:{peer}"
    site.serve(
        "etcd",
        *("etcd", "--data-dir=etcd", f"--listen-client-urls={store}", f"--advertise-client-urls={store}"),
        *(f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}"),
        f"--initial-cluster=default={peers}",
    )
    key, users, certificates = site.directory / "key.pem", site.directory / "users.csv", site.directory / "certificates"
    site.run("openssl", "genrsa", "-out", key, "2048")
    site.write(users, f"{TOKEN},admin,admin,system:masters\n")
    site.serve(
        "kube-apiserver",
        *("kube-apiserver", f"--etcd-servers={store}", f"--cert-dir={certificates}", f"--token-auth-file={users}"),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={port}"),
        *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24", "--authorization-mode=RBAC"),
        *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
        "--service-account-issuer=https://127.0.0.1",
    )
    flags = (f"--server=https://127.0.0.1:{port}", f"--certificate-authority={certificates}/apiserver.crt")

    def kubectl(*words, status=0):
        return site.run("kubectl", *flags, f"--token={TOKEN}", *words, status=status)

    site.eventually(lambda: kubectl("get", "namespace", "default", status=None).returncode == 0)
    return kubectl


def pod_template(kubectl):
    kubectl("apply", "--validate=strict", "--warnings-as-errors", "-f", MANIFESTS)
    return json.loads(kubectl("get", "daemonset", "kitprobe", "-o", "json").stdout)["spec"]["template"]


def test_the_api_server_accepts_the_manifests_and_their_pod_but_not_a_misspelt_copy(site, kubectl):
    kubectl("create", "secret", "generic", "kitprobe", f"--from-file=token={site.write('token', TOKEN)}")
    template = pod_template(kubectl)

    # A cluster's controllers and NVIDIA's operator would make these two.
    kubectl("create", "serviceaccount", "default")
    runtime = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "nvidia"}}
    kubectl("create", "-f", site.write("runtime.json", {**runtime, "handler": "nvidia"}))
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "kitprobe"}, "spec": template["spec"]}
    assert "created" in kubectl("create", "-f", site.write("pod.json", pod)).stdout

    misspelt = (MANIFESTS / "daemonset.yaml").read_text().replace("readinessProbe", "readyProbe")
    refusal = kubectl("apply", "--validate=strict", "-f", site.write("misspelt.yaml", misspelt), status=1)
    assert "readyProbe" in refusal.stderr


def test_the_pods_command_writes_labels_that_select_a_node_and_go_with_the_proof(site, daemon, kubectl):
    pod = pod_template(kubectl)["spec"]
    (first,), (container,) = pod["initContainers"], pod["containers"]
    (port,) = free_ports(1)
    volume, features = site.directory / "volume", site.directory / "features"
    features.mkdir()
    volume.mkdir()
    volume.chmod(0o777)  # as an emptyDir is
    site.run(*(word.replace("/volume", str(volume)) for word in first["command"]))
    # A mount shows the directory with its mode, and without what lies above it.
    (mount,) = (mount for mount in container["volumeMounts"] if mount["name"] == "scratch")
    scratch = (volume / mount.get("subPath", "")).rename(site.directory / "scratch")
    token = site.write(site.directory / "secret/token", TOKEN)
    mounts = {"/etc/kitprobe": site.project, "/var/run/secrets/kitprobe": token.parent, "/features.d": features}
    bundle = mounts["/opt/kitprobe-bundle"] = site.directory / "bundle"
    mounts["/var/lib/kitprobe"] = site.directory / "state"
    site.text("bundle", "-o", bundle)

    def on_this_machine(word):
        for inside, outside in {"/scratch": scratch, **mounts, "0.0.0.0:9477": f"127.0.0.1:{port}"}.items():
            word = word.replace(inside, str(outside))
        return word

    words = [on_this_machine(word) for word in container["command"][1:] + container["args"]]
    assert [word for word in words if "--listen" in word] == [f"--listen=127.0.0.1:{port}"]
    site.env.update({variable["name"]: on_this_machine(variable.get("value", "one")) for variable in container["env"]})
    site.serve("kitprobe", BINARY, *words)
    site.text("status", "--listen", f"127.0.0.1:{port}", "--token-file", token, "--wait", "300")

    file = features / "kitprobe"
    site.eventually(file.exists)
    labels = dict(line.split("=") for line in file.read_text().splitlines() if not line.startswith("#"))
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "one", "labels": labels}}
    kubectl("create", "-f", site.write(site.directory / "node.json", node))
    for verdict, nodes in (("built", ["node/one"]), ("proven", [])):
        selector = f"feature.node.kubernetes.io/kitprobe.verdict={verdict}"
        assert kubectl("get", "nodes", "-l", selector, "-o", "name").stdout.split() == nodes

    assert site.kitprobe("status", "--clear")["host_name"] == "one"
    site.write(bundle / "kitprobe-bundle.json", "{}")
    site.eventually(lambda: not file.exists(), seconds=5)
