"""What each cue and each pathway adds.

    python tools/ablate.py --tvsum ROOT --spliced FOLDER --story FOLDER/story.json [--semantic]

TVSum's dev half gives rho; the folders of tools/splice_events.py give frame AUC; the story's first
film gives the AUC of its beats against the rest. All are of the fused curve. The last column is the
share of that film's reel inside beats, averaged over lengths from 18% to 22%.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from skimreel.evaluation.curves import analysed
from skimreel.evaluation.datasets import spans, tvsum
from skimreel.evaluation.labelled import Labelled
from skimreel.evaluation.metrics.ranking import auc, rho
from skimreel.evaluation.options import EvaluationSettings
from skimreel.progress import unwatched
from skimreel.saliency.curves import all_cues, make_curves
from skimreel.saliency.series import curve_slice
from skimreel.settings import Settings
from skimreel.summary.selection import select

BRANCHES = {
    "the 3D pathway": ["action"],
    "the appearance pathway": ["importance"],
    "the sound": [name for name, cue in all_cues().items() if cue.layer == "audio"],
}


def story(path):
    name, labels = next(
        (k, v) for k, v in json.loads(path.read_text()).items() if isinstance(v, dict)
    )
    times = np.arange(25 * max(end for _, end in labels["dull"])) / 25
    is_beat = np.any([(a <= times) & (times < b) for a, b in labels["beats"].values()], axis=0)
    return [Labelled(name, path.parent / name, {"fused": is_beat[None]}, 25)]


def score(video, settings, without):
    scores = video.at_labels(make_curves(video.evidence, settings, without=without).fused)
    ratings = video.video.ratings["fused"]
    return rho(ratings, scores) if len(ratings) > 1 else auc(ratings[0] > 0, scores)


def reel_in_beats(video, settings, without):
    curves = make_curves(video.evidence, settings, without=without)
    analysis, is_beat = (
        video.analysis.model_copy(update={"curves": curves}),
        video.video.ratings["fused"][0],
    )
    reels = [select(analysis, Settings(length=f"{n}%")) for n in np.linspace(18, 22, 9)]
    return np.mean(
        [np.concatenate([is_beat[curve_slice(s)] for s in reel]).mean() for reel in reels]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tvsum", "spliced", "story"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--semantic", action="store_true")
    arguments = parser.parse_args()
    settings = EvaluationSettings(part="dev", semantic=arguments.semantic, device="cpu")
    corpora = {"TVSum": tvsum.read(arguments.tvsum, settings), "story": story(arguments.story)}
    corpora |= {kind: spans.read(arguments.spliced / kind, settings) for kind in ("heard", "seen")}
    videos = {name: list(analysed(each, settings, unwatched)) for name, each in corpora.items()}
    print("| Without |", " | ".join(videos), "| reel |")
    cues = {name: [name] for name in all_cues() if [name] not in BRANCHES.values()}
    for name, without in ({"nothing": []} | BRANCHES | cues).items():
        means = [np.mean([score(v, settings, without) for v in own]) for own in videos.values()]
        means.append(reel_in_beats(videos["story"][0], settings, without))
        print(f"| {name} |", " | ".join(f"{mean:.3f}" for mean in means), "|")


if __name__ == "__main__":
    main()
