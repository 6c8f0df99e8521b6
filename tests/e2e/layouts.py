"""Writes tar archives, OCI layouts and what `docker save` writes. A layout is a dict from paths to bytes."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import subprocess
import tarfile

OCI = "application/vnd.oci.image."
COMPRESS = {
    "plain": bytes,
    "gzip": lambda data: gzip.compress(data, mtime=0),
    "members": lambda data: b"".join(gzip.compress(data[at : at + 700]) for at in range(0, len(data), 700)),
    "zstd": lambda data: subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout,
    "xz": lambda data: lzma.compress(data, preset=0),
    "bzip2": bz2.compress,
}


def entry(name, data=b"", mode=0o644, **members):
    info = tarfile.TarInfo(name)
    info.size, info.mode = len(data), mode
    for key, value in members.items():
        setattr(info, key, value)
    return info, data


def directory(name):
    return entry(name, type=tarfile.DIRTYPE)


def link(name, target):
    return entry(name, type=tarfile.SYMTYPE, linkname=target)


def hard_link(name, target):
    return entry(name, type=tarfile.LNKTYPE, linkname=target)


def tar(*entries):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for info, data in entries:
            archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


def tar_of_directory(directory, name="."):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        archive.add(directory, name)
    return out.getvalue()


def tar_of_layout(layout):
    return tar(*(entry(name, data) for name, data in layout.items()))


def write_layout(directory, layout):
    for name, data in layout.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(data)
    return directory


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def configuration(layers, env=None, architecture="amd64", system="linux"):
    rootfs = {"type": "layers", "diff_ids": [f"sha256:{sha256(layer)}" for layer in layers]}
    return json.dumps({"architecture": architecture, "os": system, "config": {"Env": env}, "rootfs": rootfs}).encode()


class Oci(dict):
    def blob(self, kind, content, **more):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self[f"blobs/sha256/{sha256(data)}"] = data
        return {"mediaType": OCI + kind, "digest": f"sha256:{sha256(data)}", "size": len(data), **more}

    def image(self, layers, compression="gzip", **config):
        manifest = {
            "schemaVersion": 2,
            "config": self.blob("config.v1+json", configuration(layers, **config)),
            "layers": [self.blob("layer.v1.tar", COMPRESS[compression](layer)) for layer in layers],
        }
        return self.blob("manifest.v1+json", manifest)

    def index(self, *manifests):
        return self.blob("index.v1+json", {"schemaVersion": 2, "manifests": manifests})

    def listing(self, *manifests):
        self["index.json"] = json.dumps({"schemaVersion": 2, "manifests": manifests}).encode()
        self["oci-layout"] = b'{"imageLayoutVersion": "1.0.0"}'
        return self


def named(descriptor, name):
    return {**descriptor, "annotations": {"org.opencontainers.image.ref.name": name}}


def path_of(descriptor):
    return "blobs/" + descriptor["digest"].replace(":", "/")


def oci(layers, compression="gzip", **config):
    layout = Oci()
    return layout.listing(named(layout.image(layers, compression, **config), "app:latest"))


def old_docker(layers, **config):
    names, text = [f"{sha256(layer)}/layer.tar" for layer in layers], configuration(layers, **config)
    listed = [{"Config": f"{sha256(text)}.json", "RepoTags": ["app:latest"], "Layers": names}]
    files = {**dict(zip(names, layers, strict=True)), f"{sha256(text)}.json": text}
    return {**files, "manifest.json": json.dumps(listed).encode(), "repositories": b"{}"}


def new_docker(layers, **config):
    """As Docker 25 and later write it: an OCI layout with the old list beside it."""
    names = [f"blobs/sha256/{sha256(data)}" for data in (configuration(layers, **config), *layers)]
    listed = [{"Config": names[0], "RepoTags": ["app:latest"], "Layers": names[1:]}]
    return {**oci(layers, "plain", **config), "manifest.json": json.dumps(listed).encode()}
