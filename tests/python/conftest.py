"""The tools on the PATH and plain NumPy are the independent answers."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import wireloom

SOURCE = Path(__file__).parents[2]
TESTDATA = SOURCE / "testdata"
TIMED = [
    TESTDATA / "timing" / name
    for name in ("cells.lef", "cells.lib", "ram.lib", "chip.sdc", "settings.tcl")
]


def tool(*words, status=0):
    done = subprocess.run(list(map(os.fspath, words)), capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout if status == 0 else done.stderr


def figures(*words):
    return json.loads(tool(*words, "--json"))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def design(own_folder):
    """It is also in the files n.pb.txt and n.plc."""
    flags = "--macros 8 --cells 1500 --macro-share 0.3 -o n.pb.txt --plc-out n.plc"
    tool("netlist-gen", *flags.split())
    return wireloom.load("n.plc", "n.pb.txt")
