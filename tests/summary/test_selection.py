from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skimreel
from skimreel.settings import Settings
from skimreel.summary.selection import select
from tests.analyses import invented, span


def chosen(analysis, **options):
    return select(analysis, Settings(**options))


def total(spans):
    return sum(each.seconds for each in spans)


def within(spans, start, end):
    return sum(each.overlap(span(start, end)) for each in spans)


@settings(max_examples=60)
@given(
    seed=st.integers(0, 999),
    seconds=st.integers(6, 900),
    percent=st.integers(1, 100),
    rate=st.sampled_from(["25", "24000/1001", "60", "3", "1/5"]),
    talks=st.booleans(),
)
def test_any_length_is_filled_in_order_with_no_scrap(analysis, seed, seconds, percent, rate, talks):
    film = invented(analysis, seconds, seed=seed, rate=rate, talks=talks)
    spans, wanted = chosen(film, length=f"{percent}%"), seconds * percent / 100
    assert total(spans) == pytest.approx(wanted, abs=max(0.02 * wanted, 1))
    assert all(first.end < second.start for first, second in pairwise(spans))
    assert spans[-1].end <= seconds
    assert min(each.seconds for each in spans) >= min(1.499, wanted - 0.34)


@pytest.mark.parametrize("seed", range(8))
def test_cuts_spare_speech_and_show_no_flash(analysis, seed):
    film = invented(analysis, 600, seed=seed, talks=True)
    cuts = np.array([shot.start for shot in film.shots])
    for piece in chosen(film):
        for time in (piece.start, piece.end):
            assert not any(words.start + 1e-3 < time < words.end - 1e-3 for words in film.speech)
        inside = cuts[(cuts > piece.start + 0.01) & (cuts < piece.end - 0.01)]
        assert np.all((inside > piece.start + 0.5) & (inside < piece.end - 0.5))


def test_the_shortest_reel_still_shows_the_event(analysis):
    assert within(chosen(analysis, length=1), 6.8, 9.2) > 0.9


def test_a_dense_reel_of_short_pieces_never_joins_them(analysis):
    spans = chosen(invented(analysis, 60), length="70%", longest_piece=2)
    assert total(spans) == pytest.approx(42, abs=1)
    assert all(first.end < second.start for first, second in pairwise(spans))
    assert max(each.seconds for each in spans) < 2.001


def test_length_comes_before_speech(analysis):
    film = invented(analysis, 100).model_copy(update={"speech": [span(0, 100)]})
    assert total(chosen(film, length="12s")) == pytest.approx(12, abs=1)


def test_the_default_is_a_fifth_and_at_most_five_minutes(analysis):
    assert total(chosen(invented(analysis, 200))) == pytest.approx(40, abs=1)
    assert 294 <= round(total(chosen(invented(analysis, 3000))), 3) <= 300


def test_one_long_fight_does_not_take_the_whole_reel(analysis):
    peaks = [(start, start + 6, 0.6) for start in (30, 120, 420, 540)]
    spans = chosen(invented(analysis, 600, peaks=[(200, 340, 0.7), *peaks]), length="60s")
    assert all(within(spans, start, end) >= 1.5 for start, end, _ in peaks)
    assert within(spans, 200, 340) >= 20


def test_credits_stay_out_however_lively(analysis):
    film = invented(
        analysis, 300, peaks=[(240, 300, 0.5)], tags=[("titles", 240, 270), ("titles", 276, 296)]
    )
    assert within(chosen(film), 240, 300) < 1


def test_range_keep_and_drop_are_obeyed(analysis):
    film = invented(analysis, 300, peaks=[(20, 40, 0.9), (100, 120, 0.9)])
    spans = chosen(film, length="30s", range="1:00-4:00", keep=("3:20", "3:23"), drop=[(95, 125)])
    assert within(spans, 60, 240) == pytest.approx(total(spans)) == pytest.approx(30, abs=1)
    assert within(spans, 200, 203) == pytest.approx(3)
    assert within(spans, 95, 125) == 0


def test_labels_steer_the_choice(analysis):
    film = invented(
        analysis, 300, peaks=[(20, 40, 0.8)], tags=[("music", 18, 42), ("dog", 200, 215)]
    )
    assert within(chosen(film, length="20s"), 20, 40) > 5
    assert within(chosen(film, length="20s", avoid="Music"), 18, 42) < 0.5
    assert within(chosen(film, length="20s", prefer="dog"), 200, 215) > 10


@pytest.mark.parametrize(("shortest", "longest"), [(0.5, 1), (2, 2), (10, 30)])
def test_pieces_stay_within_their_bounds(analysis, shortest, longest):
    spans = chosen(
        invented(analysis, 300), length="60s", shortest_piece=shortest, longest_piece=longest
    )
    assert total(spans) == pytest.approx(60, abs=1.2)
    assert all(shortest - 1e-3 <= each.seconds <= longest + 1e-3 for each in spans)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"length": "1m"}, "longer than the 0:12"),
        ({"length": "2s", "keep": "0-8"}, "cannot hold"),
        ({"range": "20-30"}, "past its end"),
        ({"drop": "0-"}, "nothing"),
        ({"prefer": "unicorn"}, "no label 'unicorn'"),
    ],
)
def test_an_impossible_request_is_refused_before_the_analysis(video, options, cause):
    with pytest.raises(skimreel.UsageError, match=cause):
        skimreel.analyze(video, progress=lambda *_: pytest.fail("the analysis began"), **options)
