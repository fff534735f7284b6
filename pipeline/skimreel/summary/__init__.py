"""Events, key frames and the choice of spans: pure functions of an analysis."""
