"""No GPU is needed: a script stands in for the driver's tool, and torch's answers are patched."""

import re
import shlex
import sys

import pytest
import torch
from packaging.requirements import Requirement

from rgnn.errors import InvalidInputError
from rgnn_training.fit.devices import choose_device, describe_device

ONE_GPU = "echo 'GPU 0: NVIDIA L4 (UUID: GPU-0)'"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def equip(nvidia_smi, cuda=None, usable_gpus=0):
        monkeypatch.setenv("PATH", str(tmp_path))
        if nvidia_smi:
            (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{nvidia_smi}\n")
            (tmp_path / "nvidia-smi").chmod(0o755)
        monkeypatch.setattr(torch, "__version__", "2.13.0" if cuda else "2.13.0+cpu")
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: usable_gpus > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: usable_gpus)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: "NVIDIA L4")

    return equip


@pytest.mark.parametrize("nvidia_smi", [None, "echo 'No devices were found'; exit 6"])
def test_without_a_gpu_there_is_no_advice(machine, nvidia_smi):
    machine(nvidia_smi)
    assert describe_device("auto") == "Training on the CPU"
    with pytest.raises(InvalidInputError, match=r"no such GPU\. Use cpu"):
        choose_device("cuda")


def test_beside_a_gpu_the_cpu_build_gives_a_command_that_replaces_it(machine):
    machine(ONE_GPU)
    line = describe_device("auto")
    assert line.startswith("Training on the CPU. ")
    (command,) = re.findall("`(.*?)`", line)
    *pip, wanted = shlex.split(command)
    assert pip == [sys.executable, "-m", "pip", "install"]
    assert list(Requirement(wanted).specifier.filter(["2.13.0+cpu", "2.13.0"])) == ["2.13.0"]
    with pytest.raises(InvalidInputError, match=re.escape(command)):
        choose_device("cuda")
    assert describe_device("cpu") == "Training on the CPU"


def test_a_cuda_build_that_sees_no_gpu_points_to_the_driver(machine):
    machine(ONE_GPU, cuda="13.0")
    line = describe_device("auto")
    assert line.startswith("Training on the CPU. ")
    assert "CUDA 13.0 or later" in line
    assert "pip" not in line


def test_a_usable_gpu_is_named_and_a_wrong_number_is_refused(machine):
    machine(ONE_GPU, cuda="13.0", usable_gpus=1)
    assert describe_device("auto") == "Training on cuda (NVIDIA L4)"
    assert describe_device("cuda:0") == "Training on cuda:0 (NVIDIA L4)"
    with pytest.raises(InvalidInputError, match=r"cuda:1, but torch finds no such GPU\. Use cpu"):
        describe_device("cuda:1")
