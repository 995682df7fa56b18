import os
import subprocess
import sys

LOAD = """
import sys
from rgnn.model.onnx import OnnxEncoder
OnnxEncoder(sys.stdin.buffer.read())
"""


def test_onnxruntime_keeps_no_telemetry(trained, tmp_path):
    """With its telemetry on, it writes a device id and a queue of events under the home folder."""
    env = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    env["HOME"] = str(tmp_path)
    model = trained.bundle.encoders["item"]
    subprocess.run([sys.executable, "-c", LOAD], input=model, env=env, check=True)
    assert list(tmp_path.iterdir()) == []
