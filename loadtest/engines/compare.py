#!/usr/bin/env python3
"""Times Scribe's engines against RapidOCR and transformers, one after the other, on the same cores and pages.

Each is loaded and warmed up first, and is then timed from image files to text. Exits 1 if Scribe is slower than
either, or its worker takes more memory than it may. Linux only.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import requests
from PIL import Image

Line = dict[str, Any]

# The priority that the worker gives its models, so that other load on the machine costs each side the same.
NICENESS = 5
MOST_MEGABYTES = {"print": 1000, "handwriting": 2500}
PATIENCE_SECONDS = 600
PAGES_IN_FLIGHT = 2
TROCR_SIDE = 384


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    lines: list[str]


def timed(work: Callable[[], list[str]], cpu: Callable[[], float] = time.process_time) -> Run:
    started, used = time.perf_counter(), cpu()
    lines = work()
    return Run(time.perf_counter() - started, cpu() - used, lines)


@dataclass(frozen=True)
class Worker:
    url: str
    pid: int

    def post(self, route: str, page: Path, **fields: str) -> Any:
        with requests.Session() as session:
            session.trust_env = False
            files = {"image": page.read_bytes()}
            answer = session.post(self.url + route, fields, files=files, timeout=PATIENCE_SECONDS)
        answer.raise_for_status()
        return answer.json()

    def find(self, page: Path) -> list[Line]:
        return [line for region in self.post("/v2/segment", page, model="ppocr")["regions"] for line in region["lines"]]

    def read(self, page: Path, lines: list[Line]) -> list[Line]:
        return list(self.post("/scribe/v1/lines", page, model="trocr", lines=json.dumps(lines))["lines"])

    def time(self, read: Callable[[Path], list[Line]], pages: Sequence[Path]) -> Run:
        with ThreadPoolExecutor(PAGES_IN_FLIGHT) as pool:
            return timed(lambda: [it.get("text", "") for page in pool.map(read, pages) for it in page], self.cpu)

    def cpu(self) -> float:
        """With that of the children which decode its images."""
        ticks = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self) -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


@contextmanager
def start_worker(scribe: Path, models: Path) -> Iterator[Worker]:
    command = [str(scribe.resolve()), "worker", "--listen=127.0.0.1:0", "--exit-with-stdin", f"--models={models}"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SCRIBE_")}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True) as child:
        assert child.stdout is not None
        yield Worker(child.stdout.readline().removeprefix("Worker is ready at ").strip(), child.pid)


def run_rapidocr(pages: Sequence[Path]) -> Run:
    from rapidocr import RapidOCR

    engine: Any = RapidOCR(params={"Global.log_level": "error"})
    engine(pages[0])
    return timed(lambda: [line for page in pages for line in engine(page).txts or ()])


def run_transformers(weights: Path, found: dict[Path, list[Line]]) -> Run:
    """A page's lines are one batch, decoded greedily with the cache that the model's own settings turn off."""
    import numpy
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model: Any = transformers.VisionEncoderDecoderModel.from_pretrained(weights)
    vocabulary = {number: token for token, number in json.loads((weights / "vocab.json").read_text()).items()}
    start, end, padding = (getattr(model.config.decoder, f"{it}_token_id") for it in ("decoder_start", "eos", "pad"))

    def square(page: Image.Image, line: Line) -> Any:
        a, b, c, d = (complex(point["x"], point["y"]) for point in line["polygon"])
        quad = [part for corner in (a, d, c, b) for part in (corner.real, corner.imag)]
        size = (round(abs(b - a)), round(abs(d - a)))
        level = page.transform(size, Image.Transform.QUAD, quad, Image.Resampling.BILINEAR)
        return numpy.asarray(level.resize((TROCR_SIDE, TROCR_SIDE), Image.Resampling.BILINEAR))

    def read(path: Path, lines: list[Line]) -> list[str]:
        page = Image.open(path).convert("RGB")
        pixels = torch.from_numpy(numpy.stack([square(page, line) for line in lines])).permute(0, 3, 1, 2) / 127.5 - 1
        ids = {"decoder_start_token_id": start, "eos_token_id": end, "pad_token_id": padding}
        with torch.inference_mode():
            rows = model.generate(pixels.contiguous(), use_cache=True, max_new_tokens=96, **ids).tolist()
        # The markers have the lowest numbers, and the vocabulary writes a space as U+0120.
        return ["".join(vocabulary[it] for it in row if it > end).replace("\u0120", " ") for row in rows]

    first = next(iter(found))
    read(first, found[first][:1])
    return timed(lambda: [text for page, lines in found.items() for text in read(page, lines)])


def report(context: str, count: int, unit: str, ours: Run, megabytes: float, rival: str, theirs: Run) -> bool:
    print(f"{context}: {count} {unit}")
    for name, run in (("Scribe", ours), (rival, theirs)):
        print(f"  {name:13}{60 * count / run.seconds:6.1f} {unit} a minute{run.cpu_seconds / count:7.2f} CPU s each")
    print(f"  The worker's peak memory was {megabytes:.0f} MB, of {MOST_MEGABYTES[context]} allowed", flush=True)
    return ours.seconds <= theirs.seconds and megabytes < MOST_MEGABYTES[context]


def compare_print(scribe: Path, models: Path, pages: Sequence[Path]) -> bool:
    with start_worker(scribe, models) as worker:
        worker.find(pages[0])
        ours, megabytes = worker.time(worker.find, pages), worker.peak_megabytes()
    return report("print", len(pages), "pages", ours, megabytes, "RapidOCR", run_rapidocr(pages))


def compare_handwriting(scribe: Path, models: Path, pages: Sequence[Path]) -> bool:
    """Both read the lines that Scribe has found."""
    with start_worker(scribe, models) as worker:
        found = {page: lines for page in pages if (lines := worker.find(page))}
        first = next(iter(found))
        worker.read(first, found[first][:1])
        ours, megabytes = worker.time(lambda page: worker.read(page, found[page]), list(found)), worker.peak_megabytes()
    theirs = run_transformers(models / "trocr", found)
    is_met = report("handwriting", len(ours.lines), "lines", ours, megabytes, "transformers", theirs)
    alike = sum(a.replace(" ", "") == b.replace(" ", "") for a, b in zip(ours.lines, theirs.lines, strict=True))
    print(f"  {alike} lines were read alike, spaces aside")
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scribe", type=Path, default=Path("target/release/scribe"), help="the binary")
    parser.add_argument("--models", type=Path, required=True, help="the folder that `scribe models list` names")
    parser.add_argument("--print", type=Path, nargs="+", metavar="IMAGE")
    parser.add_argument("--handwriting", type=Path, nargs="+", metavar="IMAGE")
    args = parser.parse_args()
    if not (args.print or args.handwriting):
        parser.error("give pages with --print, --handwriting or both")
    os.nice(max(0, NICENESS - os.nice(0)))
    print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}")
    contexts = ((compare_print, args.print), (compare_handwriting, args.handwriting))
    met = [compare(args.scribe, args.models, pages) for compare, pages in contexts if pages]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
