import numpy as np
import pytest
from PIL import Image
from skimage import data

import skimreel
from tests.footage import make_video


# At the size that the network reads, so that the bars cost the picture no detail.
@pytest.mark.parametrize(("size", "bars"), [((72, 128), (0, 76)), ((224, 92), (18, 0))])
def test_black_bars_hardly_change_the_curves_or_the_labels(tmp_path, size, bars):
    photo = Image.fromarray(data.chelsea())

    def analysed(name, widths):
        def draw(number, _):
            view = photo.resize(size, box=(number, 20, number + 300, 280))
            return np.pad(view, [*((width, width) for width in widths), (0, 0)])

        return skimreel.analyze(make_video(tmp_path / name, seconds=4, draw=draw, tracks=[]))

    bare, barred = analysed("bare.mp4", (0, 0)), analysed("barred.mp4", bars)
    assert barred.curves.visual == pytest.approx(bare.curves.visual, abs=0.04)
    assert barred.curves.semantic == pytest.approx(bare.curves.semantic, abs=0.04)
    assert {tag.name for tag in barred.tags} == {tag.name for tag in bare.tags}
