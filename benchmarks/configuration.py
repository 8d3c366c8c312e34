"""The parameters of one benchmark run, and the standard sources for them."""

from pathlib import Path
from typing import NamedTuple

from . import inputs

GENERATIONS = {"gfx6_7": "gfx700", "gfx8_9": "gfx942", "gfx10": "gfx1030", "gfx11": "gfx1100", "gfx12": "gfx1200"}
ALL_TARGETS = tuple(GENERATIONS.values())


class Configuration(NamedTuple):
    target: str
    seed: int
    is_quick: bool
    output_directory: Path

    def get_source(self, style, size, quick_size=2000):
        return inputs.get_source(style, self.seed, self.target, quick_size if self.is_quick else size)

    def get_kernels(self, count):
        return inputs.get_kernels(self.seed, self.target, 3 if self.is_quick else count)


def get_tiny_source(config):
    return config.get_source("literals", 3, 3)


def get_small_source(config):
    return config.get_kernels(1)[0]


def get_medium_source(config):
    return config.get_source("compiled", 60, 4)


def get_large_source(config):
    return inputs.get_duplicated_source(get_medium_source(config), 2 if config.is_quick else 6)


def get_debug_source(config):
    return config.get_source("debug", 60, 4)
