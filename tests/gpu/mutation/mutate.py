"""Makes ptxas mistranslate one instruction form at a time, and sees whether kitprobe's quick level notices.

It exits 1 unless every harmful mutant that was chosen gives the finding wrong-result.
"""

import argparse
import os
import queue
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from faulty_kit import KEEP_STAGES, Worker, make_tools
from harvest import operands_by_form, read_forms
from mutants import HARMFUL, HARMLESS, REFUSED, mutants_of, spread

HERE = Path(__file__).resolve().parent
CAUGHT, CAUGHT_OTHERWISE, PROVEN, ABSENT = "caught", "caught-otherwise", "missed-proven", "missed-absent"
NOT_JUDGED, PRESENT = "not-judged", "present"
MEANINGS = {
    CAUGHT: "caught as wrong-result",
    CAUGHT_OTHERWISE: "caught otherwise: a crash, a timeout or a CUDA error",
    PROVEN: "missed: the kit was still proven",
    ABSENT: "missed: the quick level's PTX has no instruction that the alteration would harm",
    NOT_JUDGED: "not judged: the run went wrong before the altered code ran",
    PRESENT: "occur in the quick level's PTX, and were not run",
}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("kitprobe", type=lambda word: Path(shutil.which(word) or word).resolve(), help="the program to test")
    add("names", nargs="*", metavar="FORM[=ALTERED]", help="take only these forms, or these mutants")
    add("--cuda", type=Path, default=os.environ.get("CUDA_HOME", "/usr/local/cuda"), help="the real toolkit")
    add("--backend", choices=KEEP_STAGES, default="nvcc", help="what compiles the kernels, and so runs ptxas")
    add("--compiler", help="kitprobe's --compiler, such as clang++-22")
    add("--arch", default="90", help="of the kit; a form that it lacks, such as wgmma, does not assemble")
    add("--forms", type=Path, default=HERE / "forms.txt", help="a list that harvest.py wrote")
    add("--sample", type=int, metavar="N", help="take N harmful mutants, of distinct forms first")
    add("--seed", type=int, default=1, help="of the sample, and of the order")
    add("--no-gpu", action="store_true", help="only build once, and list the mutants whose forms the PTX lacks")
    add("--list", action="store_true", help="only list the mutants, harmless ones too")
    add("--log", type=Path, help="also append each line to this file")
    add("--resume", action="store_true", help="do not run again what --log has as caught")
    add("--workers", type=int, default=len(os.sched_getaffinity(0)), help="how many kitprobes run at once")
    add("--jobs", default="1", help="kitprobe's --jobs, which also sets how many files the kernels are dealt into")
    add("--timeout", type=float, default=5, help="kitprobe's --timeout for a mutant; a build gets 20 times that")
    add("--whole-builds", action="store_true", help="build each mutant from nothing, which is slow")
    options = parser.parse_intermixed_args()
    options.cuda = options.cuda.resolve()
    if options.resume and not options.log:
        parser.error("--resume needs --log")
    if options.workers < 1 or options.sample is not None and options.sample < 1:
        parser.error("--workers and --sample must be at least 1")
    for file in (options.kitprobe, options.cuda / "bin/ptxas", options.forms):
        if not file.is_file():
            parser.error(f"{file} does not exist")
    return options


def name_of(mutant):
    return f"{mutant.form}={mutant.altered}"


class Results:
    """Prints each line at once, so that a run that is cut short loses nothing."""

    def __init__(self, log):
        self.log = log
        self.counts = Counter()

    def say(self, line):
        print(line, flush=True)
        if self.log:
            with open(self.log, "a") as file:
                print(line, file=file)

    def add(self, outcome, mutant, detail=""):
        self.counts[outcome] += 1
        if outcome != PRESENT:
            self.say(f"{outcome:16} {name_of(mutant)} ({mutant.respect}) {detail}".rstrip())

    def caught_earlier(self):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return {line.split()[1] for line in lines if line.startswith(CAUGHT + " ")}


def choose_mutants(options, results):
    forms = read_forms(options.forms)
    mutants = mutants_of(options.cuda / "bin/ptxas", options.arch, forms)
    counts = Counter(mutant.status for mutant in mutants)
    without = len(forms) - len({mutant.form for mutant in mutants if mutant.status != REFUSED})
    results.say(f"{len(forms)} forms, of which {without} have no neighbour that assembles")
    results.say(f"{counts[HARMFUL]} harmful mutants, {counts[HARMLESS]} harmless, {counts[REFUSED]} do not assemble")
    harmless = Counter(mutant.rule for mutant in mutants if mutant.rule)
    for rule, count in harmless.most_common():
        results.say(f"{count:5} harmless by {rule.__name__}: {rule.__doc__}")

    if unknown := set(options.names) - {name for mutant in mutants for name in (mutant.form, name_of(mutant))}:
        sys.exit(f"There is no mutant of {', '.join(sorted(unknown))}.")
    return [mutant for mutant in mutants if not options.names or {mutant.form, name_of(mutant)} & set(options.names)]


def require_control(run, verdict, what):
    if run.verdict != verdict or run.errors:
        errors = "".join(f"\n{one['code']}: {one['message']} {one.get('evidence', '')}" for one in run.errors)
        sys.exit(f"The control, {what}, is {run.verdict} and should be {verdict}.{errors}")


def outcome_of(run):
    codes = {finding["code"] for finding in run.errors}
    if not run.altered or {"configure", "build", "identity"} & set(run.failed_checks):
        return NOT_JUDGED
    if run.verdict == "proven":
        return PROVEN
    if run.verdict != "failed":
        return NOT_JUDGED
    return CAUGHT if "wrong-result" in codes else CAUGHT_OTHERWISE


def run_mutants(options, workers, mutants, results):
    idle = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def validate(form, altered):
        worker = idle.get()
        try:
            return worker.validate_mutant(form, altered, options.timeout, options.whole_builds)
        finally:
            idle.put(worker)

    # Every kernel has a `ret`, so this rebuilds them all in the way that a mutant does.
    control = validate("ret", "ret")
    require_control(control, "proven", "with a form replaced by itself")
    if not control.altered:
        sys.exit("The compiler did not run the wrapper of ptxas.")

    pool = ThreadPoolExecutor(len(workers))
    try:
        futures = {pool.submit(validate, mutant.form, mutant.altered): mutant for mutant in mutants}
        for future in as_completed(futures):
            run = future.result()
            codes = sorted({finding["code"] for finding in run.errors})
            words = [f"{run.altered} altered", f"{run.seconds:.1f} s", " ".join(codes), " ".join(run.failed_checks)]
            results.add(outcome_of(run), futures[future], "; ".join(filter(None, words)))
    finally:
        pool.shutdown(cancel_futures=True)


def try_mutants(options, mutants, results, scratch):
    make_tools(options.cuda, scratch, options.backend)
    flags = ["--arch", options.arch, "--jobs", options.jobs, "--gpu", "off" if options.no_gpu else "require"]
    if options.backend != "nvcc":
        flags += ["--backend", options.backend]
    if options.compiler:
        flags += ["--compiler", options.compiler]
    count = 1 if options.no_gpu else min(options.workers, len(mutants))
    workers = [Worker(options.kitprobe, scratch, scratch / str(number), flags) for number in range(count)]
    with ThreadPoolExecutor(count) as pool:
        controls = list(pool.map(Worker.build_unaltered, workers))
    for control in controls:
        require_control(control, "built" if options.no_gpu else "proven", "with nothing altered")
    results.say(f"the control is {controls[0].verdict}, in {controls[0].seconds:.1f} s")

    quick_level = operands_by_form(file.read_text() for file in workers[0].ptx_files())
    mutants_there = mutants_of(options.cuda / "bin/ptxas", options.arch, quick_level)
    harmful_there = {name_of(mutant) for mutant in mutants_there if mutant.status == HARMFUL}
    earlier = results.caught_earlier() if options.resume else set()
    to_run = []
    for mutant in mutants:
        if name_of(mutant) not in harmful_there:
            operands = " or ".join(quick_level.get(mutant.form, []))
            results.add(ABSENT, mutant, f"the form occurs only with {operands}" if operands else "")
        elif options.no_gpu:
            results.add(PRESENT, mutant)
        elif name_of(mutant) in earlier:
            results.counts[CAUGHT] += 1
        else:
            to_run.append(mutant)
    if to_run:
        run_mutants(options, workers, to_run, results)


def main():
    options = parse_arguments()
    results = Results(options.log)
    mutants = choose_mutants(options, results)
    if options.list:
        for mutant in mutants:
            if mutant.status != REFUSED:
                results.add(mutant.status, mutant, mutant.rule.__name__ if mutant.rule else "")
        return
    harmful = spread([mutant for mutant in mutants if mutant.status == HARMFUL], options.seed)[: options.sample]
    if not harmful:
        sys.exit("No mutant that was chosen is harmful.")
    with tempfile.TemporaryDirectory() as scratch:
        try_mutants(options, harmful, results, Path(scratch).resolve())

    results.say(f"Of {len(harmful)} harmful mutants, of {len({mutant.form for mutant in harmful})} forms:")
    for outcome, meaning in MEANINGS.items():
        if results.counts[outcome]:
            results.say(f"{results.counts[outcome]:5} {meaning}")
    sys.exit(0 if set(results.counts) <= {CAUGHT, PRESENT} else 1)


if __name__ == "__main__":
    main()
