"""The T4 dump against the schema in the kernel-tuner package."""

import json
import os
from pathlib import Path

import jsonschema
import pytest
from databases import BLOCKS


@pytest.mark.parametrize("flags", [[], ["--winners"]])
def test_t4_is_valid_against_kernel_tuners_schema(box, flags):
    for block, fault in {64: "trap", 128: "skip_tail", 512: "refuse"}.items():
        box.rule(block=block, fault=fault)
    box.tune(block=BLOCKS)
    document = json.loads(box.run("db", "dump", "--format", "t4", *flags))
    schema = Path(os.environ["TEST_KERNEL_TUNER"], "schema/T4/1.0.0/results-schema.json")
    assert document["results"]
    jsonschema.validate(document, json.loads(schema.read_text()))
