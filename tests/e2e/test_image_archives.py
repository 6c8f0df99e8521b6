"""scan --root on a root tarball, an OCI layout and what `docker save` writes."""

import json
import os
import platform
import random
import shutil
import tarfile

import pytest
from conftest import lacking
from layouts import (
    COMPRESS,
    Oci,
    directory,
    entry,
    hard_link,
    link,
    named,
    new_docker,
    oci,
    old_docker,
    path_of,
    tar,
    tar_of_directory,
    tar_of_layout,
    write_layout,
)
from trees import NVCC, debian_tree

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the trees are of x86_64")

CUDA = "usr/local/cuda-12.4"
NEWER_NVCC = b"\x7fELF\0" + NVCC.replace("131", "999").encode()


@pytest.fixture
def debian(box):
    return debian_tree(box)


@pytest.fixture
def base(debian):
    return tar_of_directory(debian.root)


def need(*tools):
    for tool in tools:
        if not shutil.which(tool):
            lacking(tool)


def scan(box, image, *flags, **options):
    """`image` is a path, the bytes of an archive, or a layout to write as a directory."""
    if isinstance(image, bytes):
        image = box.write("image.tar", image)
    elif isinstance(image, dict):
        shutil.rmtree(box.directory / "layout", ignore_errors=True)
        image = write_layout(box.directory / "layout", image)
    report = box.kitprobe("scan", "--root", image, *flags, **options)
    assert not any((box.directory / "tmp").iterdir())
    return report


def inventory(report):
    found = {key: report[key] for key in ("toolkits", "compilers", "build_tools", "libraries", "driver", "system")}
    return {**found, "codes": report.codes}


def versions(report, kind="toolkits"):
    return sorted(one["version"] for one in report[kind] if one["usable"])


def fault(box, image, *flags):
    report = scan(box, image, *flags, status=2)
    assert report.errors == {"image-damaged"} and not report.get("toolkits")
    return report.says("image-damaged")


@pytest.mark.parametrize("compression", COMPRESS)
def test_each_form_gives_the_inventory_of_the_unpacked_tree(box, debian, compression):
    need(*{"zstd"} & {compression})
    debian.file("opt/größe/" + "long-name/" * 30 + "file")
    compress, expected = COMPRESS[compression], inventory(debian.scan())
    layers = [tar_of_directory(debian.root / name, name) for name in ("usr", "etc", "bin", "opt")] + [tar()]
    forms = {
        "root": compress(tar_of_directory(debian.root)),
        "root in a directory": compress(tar_of_directory(debian.root, "rootfs")),
        "layout": oci(layers, compression),
        "layout's archive": tar_of_layout(oci(layers, compression)),
        "both compressed": compress(tar_of_layout(oci(layers, compression))),
        "old docker": compress(tar_of_layout(old_docker(layers))),
        "new docker": compress(tar_of_layout(new_docker(layers))),
        "docker, unpacked": old_docker(layers),
    }
    assert len(expected["toolkits"]) == 1 and len(expected["compilers"]) == 2
    for name, form in forms.items():
        assert inventory(scan(box, form)) == expected, name


def test_what_umoci_and_skopeo_write_is_read_as_umoci_unpacks_it(box, debian):
    need("umoci", "skopeo")
    layout, bundle = box.directory / "oci", box.directory / "bundle"
    image = f"{layout}:app"
    box.run("umoci", "init", "--layout", layout)
    box.run("umoci", "new", "--image", image)
    box.run("umoci", "insert", "--rootless", "--image", image, debian.root, "/")
    box.run("umoci", "unpack", "--rootless", "--image", image, bundle)
    shutil.rmtree(bundle / "rootfs/usr/lib/gcc/x86_64-linux-gnu/11")
    (bundle / "rootfs" / CUDA / "bin/nvcc").write_bytes(NEWER_NVCC)
    box.run("umoci", "repack", "--image", image, bundle)
    expected = scan(box, bundle / "rootfs")
    assert (versions(expected), versions(expected, "compilers")) == (["12.4.999"], ["12.2.0"])
    assert inventory(scan(box, layout)) == inventory(expected)
    for kind, *flags in (["docker-archive"], ["oci-archive"], ["oci", "--dest-compress-format=zstd"]):
        copy = box.directory / f"copy-{kind}"
        box.run(
            "skopeo", "--insecure-policy", "--tmpdir", box.directory, "copy", *flags, f"oci:{image}", f"{kind}:{copy}"
        )
        assert inventory(scan(box, copy)) == inventory(expected), kind


@pytest.mark.parametrize("flags", [("--format=gnu",), ("--format=pax", "--gzip")])
def test_a_sparse_file_is_read_with_its_holes(box, debian, flags):
    with open(debian.root / CUDA / "bin/nvcc", "wb") as nvcc:
        for offset, data in ((0, b"\x7fELF"), (1 << 20, b"x"), (5 << 20, NEWER_NVCC)):
            nvcc.seek(offset)
            nvcc.write(data)
    box.run("tar", "--sparse", *flags, "-cf", box.directory / "root.tar", "-C", debian.root, ".")
    assert versions(scan(box, box.directory / "root.tar")) == ["12.4.999"]


NEW = entry(f"{CUDA}/bin/nvcc", NEWER_NVCC, 0o755)


@pytest.mark.parametrize("compression", ["plain", "gzip"])
@pytest.mark.parametrize(
    "changes, expected",
    [
        ([NEW], ["12.4.999"]),
        ([entry(f"{CUDA}/bin/.wh.nvcc")], []),
        ([entry("usr/.wh.local")], []),
        ([entry("usr/local/.wh..wh..opq")], []),
        ([entry(".wh..wh..opq"), directory("usr")], []),
        ([entry("usr/local/.wh.cuda"), entry("nowhere/.wh.nothing")], ["12.4.131"]),  # only the link goes
        ([NEW, entry(f"{CUDA}/bin/.wh.nvcc")], ["12.4.999"]),  # it hides only lower layers
        ([NEW, entry("usr/local/.wh..wh..opq")], []),  # the rest of the toolkit is gone
        ([directory("usr/local/cuda"), entry("usr/local/cuda/.wh..wh..opq")], ["12.4.131"]),  # replaces the link
        ([directory(CUDA)], ["12.4.131"]),
        ([entry(CUDA)], []),
        ([entry("usr/local/cuda/bin/nvcc", NEWER_NVCC, 0o755)], ["12.4.999"]),  # through two links
        ([entry(f"/{CUDA}//bin/./nvcc", NEWER_NVCC, 0o755)], ["12.4.999"]),
        ([entry(f"../../etc/../{CUDA}/bin/nvcc", NEWER_NVCC, 0o755)], ["12.4.999"]),
        ([hard_link("saved", f"./{CUDA}/bin/nvcc"), NEW, hard_link(f"{CUDA}/bin/nvcc", "saved")], ["12.4.131"]),
        ([entry(f"{CUDA}/bin/nvcc", NEWER_NVCC, 0o644)], []),
        ([entry(f"{CUDA}/bin/nvcc", mode=0o755, type=tarfile.FIFOTYPE)], []),
    ],
)
def test_a_layer_changes_those_below_it(box, base, changes, expected, compression):
    assert versions(scan(box, oci([base, tar(*changes)], compression))) == expected


@pytest.mark.parametrize("compression", ["plain", "gzip"])
def test_a_layer_may_end_at_its_last_files_last_byte_as_umocis_do(box, base, compression):
    layer = tar(NEW)[: 512 + len(NEWER_NVCC)]
    assert versions(scan(box, oci([base, layer], compression))) == ["12.4.999"]
    assert "cut short" in fault(box, oci([base, layer[:-1]], compression))


def test_a_root_tarball_has_no_whiteouts(box, debian):
    debian.file(f"{CUDA}/bin/.wh.nvcc")
    assert versions(scan(box, tar_of_directory(debian.root))) == ["12.4.131"]


def test_a_file_that_nothing_marks_as_needed_is_still_read(box, base):
    """The name under which the bytes pass by tells nothing of what a later link makes of them."""
    data = entry("srv/data.bin", random.Random(0).randbytes(300_000) + NEWER_NVCC, 0o755)
    layers = [base, tar(data, entry("srv/other", b"#define CUDART_VERSION 12040\n"))]
    layers += [
        tar(hard_link(f"{CUDA}/bin/nvcc", "srv/data.bin"), link(f"{CUDA}/include/cuda_runtime_api.h", "/srv/other"))
    ]
    for image in (oci(layers), COMPRESS["gzip"](tar_of_layout(oci(layers, "xz")))):
        assert versions(scan(box, image)) == ["12.4.999"]


def test_nothing_is_written_where_an_archive_points(box, base):
    outside = box.directory / "outside"
    outside.mkdir()
    names = (f"{outside}/version", f"{'../' * 30}{outside}/version", "door/version")
    scan(box, oci([base, tar(link("door", str(outside)), *(entry(name, b"1") for name in names))]))
    assert not any(outside.iterdir())


def test_docker_stores_a_repeated_layer_as_a_link(box, base):
    layout = old_docker([base, tar(NEW), base])
    listed = json.loads(layout["manifest.json"])
    first, listed[0]["Layers"][2] = listed[0]["Layers"][0], "again/layer.tar"
    layout["manifest.json"] = json.dumps(listed).encode()
    archive = tar(link("again/layer.tar", f"../{first}"), *(entry(*file) for file in layout.items()))
    assert versions(scan(box, archive)) == versions(scan(box, COMPRESS["gzip"](archive))) == ["12.4.131"]


@pytest.mark.parametrize("form", [oci, old_docker])
def test_the_images_variables_are_followed(box, debian, form):
    debian.toolkit("srv/one")
    debian.toolkit("srv/two=2")
    layers = [tar_of_directory(debian.root)]
    assert len(scan(box, form(layers))["toolkits"]) == 1
    report = scan(box, form(layers, env=["PATH=/srv/one/bin:/usr/bin", "CUDA_HOME=/srv/two=2", "EMPTY=", "BARE"]))
    assert {one["root"] for one in report["toolkits"]} == {"/srv/one", "/srv/two=2", f"/{CUDA}"}
    assert "app:latest for linux/amd64" in report.says("files-only")


def test_of_several_platforms_it_takes_this_machines_and_passes_over_attestations(box, base):
    layout = Oci()
    arm, x86 = layout.image([base, tar(NEW)], architecture="arm64"), layout.image([base])
    attestation = layout.image([b"{}"], "plain", architecture="unknown", system="unknown")
    attestation["platform"] = {"architecture": "unknown", "os": "unknown"}
    signature = layout.blob("manifest.v1+json", {"config": layout.blob("empty.v1+json", {}), "layers": []})
    layout.listing(named(layout.index(layout.index(arm, x86, attestation)), "app"), signature)
    assert versions(scan(box, layout)) == ["12.4.131"]
    assert versions(scan(box, layout, "--image", "linux/arm64", "--image", "app")) == ["12.4.999"]
    del layout[path_of(x86)]  # it was not pulled
    assert "app for linux/arm64" in scan(box, layout).says("files-only")
    del layout[path_of(arm)]
    assert "lacks blobs/sha256/" in fault(box, layout)


def test_of_several_images_one_must_be_named(box, debian, base):
    layout = Oci()
    old, new = layout.image([base]), layout.image([base, tar(NEW)])
    layout.listing(named(old, "example.org/old:latest"), named(new, "new:1"), named(new, "new:one"))
    for flags in ((), ("--image", "other")):
        says = scan(box, layout, *flags, status=2).says("usage")
        assert all(part in says for part in ("old:latest for linux/amd64", "new:1", "--image"))
    assert versions(scan(box, layout, "--image", "old")) == ["12.4.131"]
    assert versions(scan(box, layout, "--image", "new:one")) == ["12.4.999"]
    assert debian.scan("--image", "old", status=2).errors == {"usage"}
    assert box.kitprobe("scan", "--image", "old", status=2).errors == {"usage"}


def statuses(box, archives):
    """The codes of each scan's errors, without the time that a check against the schema takes."""
    runs = (box.text("scan", "--root", box.write("image.tar", data), "--json", status=None) for data in archives)
    return [(run.returncode, json.loads(run.stdout)["findings"][0]["code"]) for run in runs]


@pytest.mark.parametrize("compression", ["plain", "gzip", "zstd", "xz"])
@pytest.mark.parametrize(
    "form", [lambda layer: layer, lambda layer: tar_of_layout(old_docker([layer]))], ids=["root", "docker"]
)
def test_an_archive_that_is_cut_anywhere_is_damaged(box, form, compression):
    need(*{"zstd"} & {compression})
    whole = form(
        tar(directory("usr"), entry("usr/" + "n" * 120, b"1" * 700), entry("usr/bin/cmake", b"2" * 512, 0o755))
    )
    if compression == "plain":
        lengths = range(384, len(whole.rstrip(b"\0")) + 256, 128)
    else:
        whole = COMPRESS[compression](whole)
        lengths = [*range(6, len(whole), 37), *range(len(whole) - 9, len(whole))]
    assert set(statuses(box, (whole[:length] for length in lengths))) == {(2, "image-damaged")}


@pytest.mark.parametrize("compression", ["gzip", "members", "zstd", "xz"])
def test_a_changed_bit_in_a_compressed_layer_is_found(box, compression):
    need(*{"zstd"} & {compression})
    layout = oci(
        [tar(entry("usr/noise", random.Random(0).randbytes(20_000)))], compression
    )  # stored, as it cannot shrink
    name = max(layout, key=lambda name: len(layout[name]))
    changed = bytearray(layout[name])
    changed[len(changed) // 2] ^= 1
    layout[name] = bytes(changed)
    for image in (layout, COMPRESS["gzip"](tar_of_layout(layout))):
        assert name in fault(box, image)


def test_a_header_that_is_changed_or_zeroed_is_found(box, base):
    at = base.index(b"./usr/local/")
    for header in (b"X" + base[at + 1 : at + 512], bytes(512), bytes(2048)):
        assert "corrupt" in fault(box, base[:at] + header + base[at + len(header) :])


@pytest.mark.parametrize("form", [oci, old_docker, new_docker])
def test_a_layout_with_a_file_missing_or_cut_is_damaged(box, base, form):
    layout = form([base, tar(NEW)])
    for name in set(layout) - {"oci-layout", "repositories"}:
        cut = {**layout, name: layout[name][: min(len(layout[name]) // 2, 1024)]}
        assert name.rpartition("/")[2] in fault(box, cut)
        if form is oci or (form is old_docker and name != "manifest.json"):
            assert name in fault(box, tar_of_layout({key: layout[key] for key in layout if key != name}))


@pytest.mark.parametrize(
    "change, says",
    [
        ({"Layers": []}, "every layer"),
        ({"Layers": "layer.tar"}, "not valid"),
        ({"Config": None}, "not valid"),
        ({"Layers": ["../image.tar"]}, "outside"),
    ],
)
def test_a_manifest_that_makes_no_sense_is_damaged(box, base, change, says):
    layout = old_docker([base])
    layout["manifest.json"] = json.dumps([{**json.loads(layout["manifest.json"])[0], **change}]).encode()
    assert says in fault(box, layout)


def test_a_layer_that_cannot_be_unpacked_is_damaged(box, base):
    assert "hard link" in fault(box, oci([base, tar(hard_link("a", "nothing"))]))
    assert "loop" in fault(box, oci([base, tar(link("a", "a"), entry("a/file"))]))
    assert "too deep" in fault(box, oci([base, tar(entry("a/" * 2000 + "file"))]))
    assert "longer" in fault(box, oci([base, tar(entry("a" * 5000))]))


def test_what_is_no_image_of_linux_is_refused(box, base):
    os.mkfifo(box.directory / "pipe")
    for image in (b"", b"QFI\xfb" * 500, tar(), box.directory / "pipe", Oci().listing(), oci([base], system="windows")):
        assert scan(box, image, status=2).errors == {"usage"}


def test_a_system_with_a_manifest_of_its_own_is_no_layout(box, debian):
    debian.file("manifest.json", "[]")
    assert versions(debian.scan()) == versions(scan(box, tar_of_directory(debian.root))) == ["12.4.131"]


def test_only_a_compressed_archive_needs_a_temporary_directory(box, base):
    nowhere = {"TMPDIR": box.directory / "absent"}
    scan(box, tar_of_layout(old_docker([base])), env=nowhere)
    report = scan(box, COMPRESS["gzip"](base), env=nowhere, status=2)
    assert ["TMPDIR" in report.says(code) for code in report.errors] == [True]


def test_without_libarchive_only_an_archive_is_refused(box, debian, base):
    without = {"LD_LIBRARY_PATH": box.write("lib/libarchive.so.13", b"").parent}
    assert versions(debian.scan(env=without)) == ["12.4.131"]
    assert "libarchive13" in scan(box, base, env=without, status=2).says("file-unreadable")
