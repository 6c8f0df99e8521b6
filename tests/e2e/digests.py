"""The digests of format 1, computed without kitprobe. Users have stored them, so none may change."""

import json
import uuid


def digest(*parts, digits=32):
    """A name-based UUID in the nil namespace, of each part's length in bytes, a colon and the part."""
    name = "".join(f"{len(str(part).encode())}:{part}" for part in parts)
    return uuid.uuid5(uuid.UUID(int=0), name).hex[:digits]


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def config_digest(config):
    """Of a kitprobe.json whose keys and values are already as kitprobe would write them."""
    return digest(compact(config), digits=8)


def leaves_of(value, pointer=""):
    if not isinstance(value, (dict, list)):
        return [(pointer, value)]
    items = value.items() if isinstance(value, dict) else enumerate(value)
    escaped = ((str(key).replace("~", "~0").replace("/", "~1"), item) for key, item in items)
    return [leaf for key, item in escaped for leaf in leaves_of(item, f"{pointer}/{key}")] or [(pointer, None)]


def preset_digest(preset):
    leaves = [at + compact(value) for at, value in leaves_of(preset) if not at.startswith("/vendor/kitprobe/")]
    return digest(*sorted(leaves), digits=8)


def installs_of(report, kit):
    """The report's entries for a kit's toolkit (or None), its compiler, and the Ninja or Make that it prefers."""
    toolkit = next((one for one in report["toolkits"] if one["root"] == kit["toolkit"]), None)
    compiler = next(one for one in report["compilers"] if one["cxx"] == kit["compiler"])
    program = "make" if kit["generator"] == "Unix Makefiles" else "ninja"
    return toolkit, compiler, next(one for one in report["build_tools"] if one["name"] == program)


def kit_id(report, kit):
    toolkit, compiler, program = installs_of(report, kit)
    family = {"gcc": "GCC", "clang": "clang"}[compiler["family"]]
    parts = [compiler["cxx"], f"{family} {compiler['version']}", kit["generator"], program["path"]]
    parts += [";".join(kit["architectures"]), kit["standard"]]
    parts += [f"{compiler['standard_library']} {compiler['standard_library_release']}"]
    parts += [toolkit["nvcc"], toolkit["version"]] if toolkit else []
    parts += [part for library in kit["libraries"] for part in (library["file"], library["version"])]
    return digest(*parts, digits=8)


def kit_names(report):
    """The name of each kit of a report that lists them all. Kits that would share one get a suffix."""
    plain, suffixes = [], []
    for kit in report["kits"]:
        toolkit, compiler, _ = installs_of(report, kit)
        head = "cuda" + ".".join(toolkit["version"].split(".")[:2]) if toolkit else "cpu"
        plain.append(f"{head}-{compiler['family']}{compiler['version'].split('.')[0]}")
        suffixes.append(digest(toolkit["nvcc"] if toolkit else "", compiler["cxx"], digits=4))
    return [name if plain.count(name) == 1 else f"{name}-{end}" for name, end in zip(plain, suffixes, strict=True)]
