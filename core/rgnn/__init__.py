"""What training and serving must agree on: reviews, graphs, profiles and the model bundle."""

import os

# Unless told so before it loads, onnxruntime keeps a device id and reports its use to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
