"""Small corpora in the published layouts, and scenes made from scikit-image's photographs."""

import h5py
import numpy as np
from PIL import Image, ImageDraw
from scipy.io import savemat

from tests.footage import EVENT, SECONDS, make_video

TOKENS = {
    "Audio": "Audio",
    "Visual": "Visual",
    "Sensory-AV": "Sensory",
    "Semantics": "Semantics",
    "AVS": "AVS",
}


def event_labels(event=EVENT, seconds=SECONDS, rate=25):
    times = (np.arange(round(seconds * rate)) + 0.5) / rate
    return ((event[0] <= times) & (times < event[1])).astype(np.uint8)


def cognimuse_labels(root, film, labels, *, folders=TOKENS, variable="IF23"):
    for folder in folders:
        path = (
            root / film / "SaliencyAnnotation" / folder / f"Labs_{film}_{TOKENS[folder]}_IF23.mat"
        )
        path.parent.mkdir(parents=True)
        savemat(path, {variable: labels[None]})


def _cells(group, name, values):
    references = []
    for number, value in enumerate(values):
        data = np.array([list(map(ord, value))], np.uint16).T if isinstance(value, str) else value
        references.append(group.file.create_dataset(f"#refs#/{name}{number}", data=data).ref)
    group.create_dataset(name, data=np.array(references, h5py.ref_dtype)[:, None])


def tvsum(root, ratings):
    """`ratings` has, for each video's name, grades by rater and frame."""
    with h5py.File(root / "ydata-tvsum50.mat", "w") as file:
        group = file.create_group("tvsum50")
        for name in ("video", "title"):
            _cells(group, name, ratings)
        _cells(group, "category", [("PK", "DS")[n // 2 % 2] for n in range(len(ratings))])
        _cells(group, "user_anno", ratings.values())
        _cells(group, "length", [[[grades.shape[1] / 25]] for grades in ratings.values()])


def ground(size, seed=0):
    noise = np.random.default_rng(seed).normal(0, 3, (size[1], size[0], 1))
    return Image.fromarray((np.array([70, 110, 80]) + noise).astype(np.uint8))


def with_discs(picture, places, radius=0.09):
    """Gives the picture, and the mask of the discs. Places run from 0 to 1."""
    picture, mask, reach = picture.copy(), Image.new("1", picture.size), radius * picture.width
    for x, y in np.multiply(np.reshape(places, (-1, 2)), picture.size):
        ImageDraw.Draw(mask).ellipse((x - reach, y - reach, x + reach, y + reach), 1)
    picture.paste((230, 60, 40), mask=mask)
    return np.asarray(picture), np.asarray(mask)


def osie(root, count=4):
    (root / "stimuli").mkdir(parents=True)
    rng, records = np.random.default_rng(0), []
    for number in range(count):
        place = np.array([(0.2, 0.8)[number % 2], (0.25, 0.75)[number // 2 % 2]])
        Image.fromarray(with_discs(ground((800, 600)), place)[0]).save(
            root / f"stimuli/{1499 + number}.jpg"
        )
        points = rng.normal(place * (800, 600), 15, (4, 5, 2))
        viewers = np.array([{"fix_x": each[:, 0], "fix_y": each[:, 1]} for each in points], object)
        records.append({"img": f"{1499 + number}.jpg", "subjects": viewers})
    savemat(root / "fixations.mat", {"fixations": np.array(records, object)})


def hevc33(root):
    (root / "videos").mkdir(parents=True)
    rng, rows, names = np.random.default_rng(0), [], ["Left", "Right"]
    for number, x in enumerate((0.2, 0.8)):
        picture = with_discs(ground((320, 180)), (x, 0.5))[0]
        make_video(
            root / f"videos/{names[number]}.avi",
            seconds=2,
            draw=lambda *_, p=picture: p,
            codec="mpeg4",
            tracks=[],
        )
        rows += [
            (viewer, number + 1, 0, 2000, *rng.normal((320 * x, 90), 6)) for viewer in range(8)
        ]
    with h5py.File(root / "video_database.mat", "w") as file:
        group = file.create_group("video_database")
        _cells(group, "video_names_list", [f"{name}.avi" for name in names])
        group["videos_info/size"] = np.array([(320, 180)] * 2).T
        group["fixdata"] = np.array([*rows, (1, 1, 0, 100, np.nan, np.nan)]).T
