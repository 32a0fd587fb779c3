"""Measurements behind the figures in the docs. Each writes a file under results/."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # the peers load ONNX Runtime themselves
