"""Simulated click logs, with the attractiveness that each document really has."""

import csv
from typing import NamedTuple

import numpy as np

POSITIONS = np.arange(1.0, 11)


class Simulation(NamedTuple):
    attractiveness: np.ndarray  # by query and document
    impressions: np.ndarray  # by query, document and position
    clicks: np.ndarray

    def save(self, path):
        with path.open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["query", "doc_id", "position", "impressions", "clicks"])
            for cell in zip(*np.nonzero(self.impressions), strict=True):
                writer.writerow([f"q{cell[0]}", f"d{cell[1]}", cell[2] + 1, self.impressions[cell], self.clicks[cell]])
        return path

    @property
    def click_rates(self):
        return self.clicks.sum(axis=2) / self.impressions.sum(axis=2)

    def agreement(self, estimates):
        """The share of the pairs of one query's documents that are in their true order. A tie or a gap counts half."""
        true, estimated = (
            np.sign(values[:, :, None] - values[:, None, :]) for values in (self.attractiveness, estimates)
        )
        return (1 + np.nan_to_num(true * estimated)[true != 0].mean()) / 2


def simulate(examination, *, skill, shuffle, queries=60, searches=600, seed=1):
    """`skill` is how far the ranker follows the truth. `shuffle` is how much its order varies between searches."""
    random, documents = np.random.default_rng(seed), len(examination)
    attractiveness = random.uniform(0.02, 0.7, (queries, documents))
    belief = skill * attractiveness / attractiveness.std() + random.normal(size=attractiveness.shape)
    scores = belief[:, None, :] + shuffle * random.normal(size=(queries, searches, documents))
    position = (-scores).argsort(axis=2).argsort(axis=2)
    impressions = (position[..., None] == np.arange(documents)).sum(axis=1)
    return Simulation(
        attractiveness, impressions, random.binomial(impressions, attractiveness[..., None] * examination)
    )


def grades_of(judgments, simulation):
    grades = np.full(simulation.attractiveness.shape, np.nan)
    for query, document, grade, _ in judgments.rows():
        grades[int(query[1:]), int(document[1:])] = grade
    return grades
