"""The right of the window: the verdict and its tabs."""
