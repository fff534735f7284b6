"""Videos open and close with what matters least."""

from skimreel.saliency.evidence import Cue
from skimreel.saliency.series import centrality

CUE = Cue("semantic", lambda evidence: centrality(evidence.length), 0.3, "scales")
