"""The reel as an edit: what the timeline formats share."""
