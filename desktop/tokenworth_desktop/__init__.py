"""The Qt app: views and their state, with no arithmetic."""

import os

# Set before numpy loads. Our matrices are small: more threads only slow start-up and typing.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
