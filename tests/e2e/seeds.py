"""Repeatable random choices for the property tests.

KITPROBE_TEST_SEED picks other cases, and KITPROBE_TEST_ROUNDS multiplies their number.
"""

import os
import random

SEED = os.environ.get("KITPROBE_TEST_SEED", "1")
ROUNDS = int(os.environ.get("KITPROBE_TEST_ROUNDS", "1"))


def generator(*purpose):
    return random.Random(repr((SEED, *purpose)))


def some_of(cases, count, *purpose):
    return generator(*purpose).sample(cases, min(len(cases), count * ROUNDS))
