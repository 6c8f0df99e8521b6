"""Reads from kitprobe the names that users' scripts rely on. format-1/contract.json holds what the release gave."""

import json
import re

from digests import leaves_of
from runners import Job
from sandbox import BINARY, CPU, REPOSITORY, UNPROVED

FORMAT_1 = REPOSITORY / "tests/samples/format-1"

# These keys depend on the machine or on the cache, so they are only checked in the schema.
VARYING = re.compile(r"(findings|loader|libraries|frameworks)/\*|/(hides|other_names)/\*|/cached$")


def commands(box):
    return re.findall(r"^  ([a-z]+)  ", box.text("--help").stdout, re.MULTILINE)


def flags(box, *command):
    """Each spelling of each flag, followed by " VALUE" if it takes one."""
    lines = re.findall(r"^ +(-[\w-]+(?:, ?--[\w-]+)?)( [A-Z])?", box.text(*command, "--help").stdout, re.MULTILINE)
    return [name + (" VALUE" if value else "") for names, value in lines for name in re.split(", ?", names)]


def findings(box, codes):
    """Each code's exit status as an error."""
    return {code: int(re.search(r"exit status (\d)", box.text("explain", code).stdout)[1]) for code in codes}


def keys_of(document):
    """The path of every key, such as /kits/*/name."""
    paths = {re.sub(r"/\d+(?=/|$)", "/*", pointer) for pointer, _ in leaves_of(document)}
    parents = {path[: match.start()] for path in paths for match in re.finditer("/", path)}
    return sorted(path for path in paths | parents if path and not path.endswith("*") and not VARYING.search(path))


def promises_of(name):
    """Each key of a schema with the types that it may have, whether it is required, and the words that it takes."""
    schema = json.loads((REPOSITORY / "docs" / name).read_text())

    def walk(node, path):
        if "$ref" in node:
            target = schema
            for step in node["$ref"].split("/")[1:]:
                target = target[step]
            yield from walk(target, path)
        types = node.get("type", [])
        yield from (f"{path} may be {one}" for one in ([types] if isinstance(types, str) else types))
        words = node.get("enum", [node["const"]] if "const" in node else [])
        yield from (f"{path} may be {json.dumps(word)}" for word in words)
        if name == "report.schema.json":
            yield from (f"{path}/{key} is required" for key in node.get("required", []))
        for key, child in node.get("properties", {}).items():
            yield from walk(child, f"{path}/{key}")
        for child in node.get("anyOf", []):
            yield from walk(child, path)
        if "items" in node:
            yield from walk(node["items"], f"{path}/*")

    promises = {}
    for line in walk(schema, ""):
        path, _, promise = line.partition(" ")
        promises.setdefault(path or "/", set()).add(promise.removeprefix("may be ").removeprefix("is "))
    return {path: sorted(promises[path]) for path in sorted(promises)}


def report_keys(box, gpus, kit):
    """The keys of each command's report. The daemon's are in daemon_names()."""
    other = json.loads((FORMAT_1 / "report.json").read_text())
    other["driver"]["version"] = "550.54.15"
    runs = {
        "scan": (0, "scan", "--search", kit[1]),
        "scan --root": (0, "scan", "--root", box.project),
        "kits": (0, "kits", *kit),
        "lock": (0, "lock", *kit, UNPROVED),
        "bundle": (0, "bundle", *kit, "-o", box.directory / "made"),
        "validate --bundle": (0, "validate", *gpus.bundle(), "--skip", "launch"),
        "setup --dry-run": (0, "setup", *kit, UNPROVED, "--dry-run"),
        "setup": (0, "setup", *kit),
        "validate": (0, "validate"),
        "env": (0, "env"),
        "exec": (125, "exec", "--cuda", "1.0", "--", "true"),
        "setup --remove": (0, "setup", "--remove"),
        "explain": (0, "explain", "gpu-busy"),
        "diff": (1, "diff", FORMAT_1 / "report.json", box.write(box.directory / "other.json", other)),
        "status": (2, "status", "--socket", box.directory / "no-daemon"),
        "manual": (0, "manual"),
        "completion": (0, "completion", "bash"),
    }
    keys = {}
    for name, (status, command, *words) in runs.items():
        keys[name] = keys_of(json.loads(box.text(command, "--json", *words, status=status).stdout))
    keys["exec"] = [key for key in keys["exec"] if key.count("/") == 1]  # it was not told where a toolkit is
    keys["validate, failed"] = keys_of(box.validate(*CPU, status=1, env={"CXXFLAGS": "--no-such-flag"})["kits"][:1])
    return keys


def daemon_names(box, serve, kit):
    """The routes, metrics, labels and JSON keys of a daemon that has proved a CUDA kit."""
    labels = box.directory / "labels"
    daemon = serve(*kit, "--labels", labels)
    names = {"status": keys_of(daemon.status("--wait", 300)), "routes": []}
    daemon.until(labels.exists)
    names["labels"] = sorted(re.findall(r"^([^#=\n]+)=", labels.read_text(), re.MULTILINE))

    text = daemon.ask("/metrics").body.decode()
    kinds = dict(re.findall(r"^# TYPE (\w+) (\w+)$", text, re.MULTILINE))
    samples = re.findall(r"^(\w+)(\{.*\})? ", text, re.MULTILINE)
    parts = {(name, " ".join(sorted(re.findall(r'[{,](\w+)="', pairs)))) for name, pairs in samples}
    names["metrics"] = sorted(f"{kinds[name]} {name} {keys}".strip() for name, keys in parts)

    for route in ("/v1/report", "/v1/presets", "/v1/env"):
        keys = keys_of(json.loads(daemon.ask(route).body))
        names[route] = [key for key in keys if not key.startswith("/files/")]  # a file's name holds the kit's id
    gets = ("/", "/healthz", "/readyz", "/metrics", "/v1/report", "/v1/presets", "/v1/env")
    queries = ("cuda=12.4", "compiler=gcc@8", "arch=80", "std=17", "with=tensorrt?", "generator=Ninja")
    requests = [(method, route) for route in gets for method in ("GET", "HEAD")]
    requests += [("GET", f"{route}?{query}") for route in gets[4:] for query in queries] + [("POST", "/v1/validate")]
    for method, route in requests:
        answer = daemon.ask(route, method)
        names["routes"].append(f"{method} {route} {answer.status} {answer.headers['Content-Type']}")
    return names


def github_outputs(box, kit):
    job, outputs = Job(box), {}
    for command in ("setup", "validate", "kits"):
        job.step(BINARY, command, *(() if command == "validate" else kit))
        outputs[command] = sorted(job.outputs)
    outputs["matrix"] = sorted(json.loads(job.outputs["matrix"])[0])
    job.step(BINARY, "setup", "--cuda", "1.0", status=3)
    return {**outputs, "setup, failed": sorted(job.outputs)}
