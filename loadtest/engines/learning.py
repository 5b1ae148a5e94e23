#!/usr/bin/env python3
"""Times `scribe train` against a reference trainer, on one core and on two, and reading with its model against `print`.

Exits 1 if a target is missed. Linux only, with nothing but the standard library.
"""

import argparse
import itertools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TIMES_THE_REFERENCE = 1.5
TIMES_ONE_CORE = 1.7
MOST_MEGABYTES = 1500
SHARE_OF_PRINT = 0.5


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def run(command: list[Any], models: Path) -> Run:
    """Times and memory include those of the children that the command waits for."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SCRIBE_")}
    environment["SCRIBE_MODELS__DIR"] = str(models)
    started = time.perf_counter()
    with subprocess.Popen([str(part) for part in command], stdout=subprocess.PIPE, env=environment, text=True) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, used = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return Run(output, time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)


def link_pages(images: list[Path], count: int, folder: Path) -> Path:
    """The first pages with their transcriptions, over again if there are too few."""
    folder.mkdir()
    for number, image in zip(range(count), itertools.cycle(images)):
        for file in (image, image.with_suffix(".xml")):
            (folder / f"{number:05}{file.suffix}").symlink_to(file.resolve())
    return folder


def verdict(what: str, figures: str, is_met: bool) -> bool:
    print(f"{'met   ' if is_met else 'MISSED'} {what}: {figures}", flush=True)
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="pages as NAME.jpg or NAME.png with NAME.xml")
    parser.add_argument("--scribe", type=Path, required=True)
    parser.add_argument("--models", type=Path, required=True, help="the folder of weights")
    parser.add_argument("--reference", required=True, metavar="COMMAND", help="is given rec.onnx, the folder twice and "
                        "`--seen N`, and prints `RATE lines per CPU s`")
    parser.add_argument("--pages", type=int, default=2, help="how many of the pages to learn from and to read (2)")
    parser.add_argument("--seen", type=int, default=600, help="lines to show in each run, repeats included (600)")
    parser.add_argument("--many", type=int, default=20_000, help="lines for the test of memory, or 0 for none (20000)")
    options = parser.parse_args()
    images = sorted(file for file in options.folder.iterdir() if file.suffix in (".jpg", ".png"))

    with tempfile.TemporaryDirectory() as scratch:
        few, model = link_pages(images, options.pages, Path(scratch, "few")), Path(scratch, "model")

        def scribe(*arguments: Any) -> Run:
            return run([options.scribe.resolve(), *arguments], options.models)

        def train(pages: Path, cores: int) -> tuple[dict[str, Any], float]:
            limits = ["--lines", options.seen, "--cores", cores, "--minutes", 600]
            trained = scribe("train", pages, "--out", model, "--json", *limits)
            return json.loads(trained.output), trained.peak_megabytes

        def pace(report: dict[str, Any], clock: str) -> float:
            return float(report["scores"]["lines_seen"] / report[clock])

        weights = options.models / "ppocr" / "rec.onnx"
        said = run([*shlex.split(options.reference), weights, few, few, "--seen", options.seen], options.models).output
        theirs = float(re.findall(r"([\d.]+) lines per CPU s", said)[-1])
        (one, _), (two, megabytes) = train(few, 1), train(few, 2)
        ours, alone, together = pace(one, "cpu_seconds"), pace(one, "seconds"), pace(two, "seconds")
        busy = [report["cpu_seconds"] / report["seconds"] for report in (one, two)]
        printed, learnt = scribe("transcribe", few, "--context", "print"), scribe("transcribe", few, "--model", model)
        met = [
            verdict("lines per CPU second", f"{ours:.1f} against {theirs:.1f}, {ours / theirs:.2f} times "
                    f"({pace(two, 'cpu_seconds'):.1f} on two cores)", ours >= TIMES_THE_REFERENCE * theirs),
            verdict("lines a second", f"{together:.1f} on two cores against {alone:.1f} on one, {together / alone:.2f} "
                    f"times (cores kept busy: {busy[1]:.2f} and {busy[0]:.2f})", together >= TIMES_ONE_CORE * alone),
            verdict("pages a minute", f"{60 * options.pages / learnt.seconds:.1f} against "
                    f"{60 * options.pages / printed.seconds:.1f} with print (CPU seconds: {learnt.cpu_seconds:.1f} and "
                    f"{printed.cpu_seconds:.1f})", printed.seconds >= SHARE_OF_PRINT * learnt.seconds),
        ]
        lines = two["scores"]["learnt_lines"] + two["scores"]["held_out_lines"]
        if options.many:
            count = -(-options.many * options.pages // lines)
            many, megabytes = train(link_pages(images[: options.pages], count, Path(scratch, "many")), 2)
            lines = many["scores"]["learnt_lines"] + many["scores"]["held_out_lines"]
        met.append(verdict("peak memory", f"{megabytes:.0f} MB with {lines} lines", megabytes < MOST_MEGABYTES))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
