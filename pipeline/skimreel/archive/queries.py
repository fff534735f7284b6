"""Searching by text, among the events and the stretches between them."""

import math
import os
import sqlite3
import warnings
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from skimreel.archive.index import names_in, video_name
from skimreel.archive.match import Match
from skimreel.archive.options import SearchOptions
from skimreel.arrays import logistic, unit_rows
from skimreel.errors import SkimreelError, SkimreelWarning
from skimreel.progress import Progress
from skimreel.records import Analysis
from skimreel.xclip.encoders import load_xclip
from skimreel.xclip.prompts import MATCHING_MARGIN, margins

_LONGEST_STRETCH_SECONDS = 10
_SHARPNESS = 40


def matching_text(
    database: sqlite3.Connection, archive: Path, settings: SearchOptions, progress: Progress
) -> list[Match]:
    assert settings.query
    _learn_looks(database, archive, progress)
    counts = (
        "select count(distinct file), count(distinct iif(meanings is null, null, file)) from looks"
    )
    total, usable = database.execute(counts).fetchone()
    if not usable:
        raise SkimreelError(f"{archive}: a query needs analyses that were made with --semantic")
    if usable < total:
        message = f"{archive}: {total - usable} analyses made without --semantic were not searched"
        warnings.warn(message, SkimreelWarning, stacklevel=3)

    text, matches = load_xclip(settings.xclip).embed_text(settings.query), []
    rows = (
        "select name, start, end, labels, meanings from looks join files on file = id"
        " where meanings is not null"
    )
    for name, start, end, labels, meanings in database.execute(rows):
        clips = unit_rows(
            np.frombuffer(meanings, np.int8).reshape(-1, len(text)).astype(np.float32)
        )
        if (margin := margins(clips, text).max() - MATCHING_MARGIN) > 0:
            score = round(float(logistic(_SHARPNESS * margin)), 3)
            matches.append(Match(video_name(name), start, end, score, names_in(labels)))
    return sorted(matches, key=lambda match: (-match.score, match))


def _learn_looks(database: sqlite3.Connection, archive: Path, progress: Progress) -> None:
    new = database.execute(
        "select id, name from files where id not in (select file from looks)"
    ).fetchall()
    for done, (file, name) in enumerate(new):
        progress("Indexing", done, len(new))
        looks = list(_looks(Analysis.load(archive / os.fsdecode(name)))) or [(0, 0, "", None)]
        database.executemany(f"insert into looks values ({file}, ?, ?, ?, ?)", looks)


def _looks(analysis: Analysis) -> Iterator[tuple[float, float, str, bytes | None]]:
    if not (meanings := analysis.meanings):
        return
    spans = [(e.start, e.end, ";".join(label.name for label in e.labels)) for e in analysis.events]
    edges = {
        time for span in (*analysis.shots, *analysis.events) for time in (span.start, span.end)
    }
    stretches = [
        (*pair, "")
        for start, end in pairwise(sorted(edges))
        if not any(first <= start < last for first, last, _ in spans)
        for pair in pairwise(
            np.linspace(start, end, math.ceil((end - start) / _LONGEST_STRETCH_SECONDS) + 1)
            .round(3)
            .tolist()
        )
    ]
    for place, (start, end, labels) in enumerate(spans + stretches):
        # The clips whose middle frames lie inside. An event that has none takes the nearest.
        first, last = (math.ceil(time * meanings.rate - 0.5) for time in (start, end))
        if first == last and place < len(spans):
            first = int((start + end) / 2 * meanings.rate)
            last = first + 1
        if rows := meanings.data[first * meanings.size : last * meanings.size]:
            yield start, end, labels, rows
