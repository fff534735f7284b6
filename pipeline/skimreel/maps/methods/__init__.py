"""One file for each method.

Each has `saliency(picture)`: from RGB bytes to a map of any size, with values from 0 to 1.
One that runs a network has `saliency(picture, networks)`.
"""
