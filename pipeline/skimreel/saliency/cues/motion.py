"""How much the picture changes where viewers look."""

from skimreel.saliency.evidence import Cue

CUE = Cue("visual", lambda evidence: evidence.motion, 0.4)
