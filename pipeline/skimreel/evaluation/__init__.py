"""Scoring curves, maps and labels against people's."""
