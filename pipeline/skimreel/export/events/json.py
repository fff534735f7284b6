"""The whole analysis."""

from pathlib import Path

from skimreel.records import Analysis


def render(analysis: Analysis, video: Path) -> bytes:
    return analysis.model_dump_json().encode()
