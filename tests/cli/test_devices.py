"""Finding the GPU, or saying why there is none to use."""

import pytest
from sandbox import GPU, N


def test_devices_lists_every_gpu(box):
    box.script["gpus"].append({"name": "Acme Z2", "arch": 80, "bus_bits": 512})
    devices = box.json("devices")["devices"]
    found = [(d["index"], d["gpu"], d["arch"], d["dram_peak_gbps"]) for d in devices]
    assert found == [(0, GPU, 90, 1024), (1, "Acme Z2", 80, 128)]
    assert "sm_80" in box.run("devices").splitlines()[2]


@pytest.mark.parametrize("command", ["devices", "tune"])
def test_no_driver(box, command):
    box.remove_driver()
    assert "no NVIDIA driver" in box.error(command, status=4)
    assert not box.db.exists()


@pytest.mark.parametrize("command", ["devices", "tune"])
def test_driver_without_a_gpu(box, command):
    box.script["gpus"] = []
    assert "CUDA_VISIBLE_DEVICES" in box.error(command, status=4)


def test_device_that_does_not_exist(box):
    assert "no GPU 3" in box.error("tune", "--device", 3, status=4)


def test_driver_that_is_older_than_nvrtc(box):
    box.script["cuda_version"] = 11080
    assert "too new for this driver" in box.error("tune", status=1)


def test_gpu_that_nvrtc_does_not_know(box):
    box.script["gpus"][0]["arch"] = 990
    assert "sm_990" in box.error("tune", status=1)


def test_gpu_with_no_memory_left(box):
    box.script["taken_bytes"] = (1 << 30) - 1000
    assert "nvidia-smi" in box.error("tune", box.job(), "--sizes", N, status=1)
