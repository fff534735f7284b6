"""The text modality: how much each subtitle says that the others do not."""

import re
from collections import Counter

import numpy as np

from skimreel.arrays import Floats
from skimreel.records import Line

# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_TELLING_WORDS = 4


def distinctiveness(lines: list[Line]) -> Floats:
    """From 0 to 1 for each line: the rarity of its rarest words, in this video."""
    words = [set(_WORD.findall(line.text.casefold())) for line in lines]
    counts = Counter(word for line_words in words for word in line_words)
    scale = np.log(len(lines) + 1)
    rarities = [
        sorted(np.log((len(lines) + 1) / counts[w]) / scale for w in each) for each in words
    ]
    return np.array([(sum(each[-_TELLING_WORDS:]) / _TELLING_WORDS) ** 2 for each in rarities])
