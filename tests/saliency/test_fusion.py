from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skimreel
from skimreel.saliency.fusion import fuse
from skimreel.settings import FusionRule

RULES = get_args(FusionRule)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("linear", [0.3, 0.6]),
        ("inverse-variance", [0.4, 0.4]),  # both variances are 0.09
        ("min", [0.2, 0.0]),
        ("max", [0.6, 0.8]),
        ("weighted-min", [0.2, 2 / 3]),
    ],
)
def test_rules_worked_on_paper(rule, expected):
    curves = [np.array([0.2, 0.8]), np.array([0.6, 0.0])]
    assert fuse(curves, [3, 1], rule) == pytest.approx(expected)


def test_the_steadier_curve_weighs_more():
    curves = [np.array([0.4, 0.6]), np.array([0.6, 0.2])]  # variances 0.01 and 0.04
    assert fuse(curves, [1, 1], "inverse-variance") == pytest.approx([0.44, 0.52])


@given(st.sampled_from(RULES), st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=2))
def test_a_fused_value_lies_between_its_parts_and_a_missing_part_drops_out(rule, pairs):
    first, second = np.array(pairs).T
    fused = fuse([first, second], [0.3, 0.7], rule)
    assert np.all(
        (np.minimum(first, second) - 1e-9 <= fused) & (fused <= np.maximum(first, second) + 1e-9)
    )
    second[0] = np.nan
    assert fuse([first, second], [0.3, 0.7], rule)[0] == pytest.approx(first[0])


@pytest.mark.parametrize("rule", RULES)
def test_the_chosen_rule_makes_the_sensory_curve(original, rule):
    analysis = skimreel.analyze(original, fusion=rule, audio_weight=1, visual_weight=2)
    senses = [np.array(analysis.curves.audio), np.array(analysis.curves.visual)]
    assert analysis.curves.sensory == pytest.approx(fuse(senses, [1, 2], rule), abs=0.003)
