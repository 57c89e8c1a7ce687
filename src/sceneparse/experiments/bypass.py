"""The bypass error (Sharma, Tuzel and Jacobs, section 4.1.1 and Fig. 3): whether each claim holds here."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import sceneparse
from sceneparse.experiments.benchmark_sets import Split, spread
from sceneparse.experiments.figures import gradient_plot, label_panel
from sceneparse.experiments.hierarchical import PROTOCOLS, SEEDS
from sceneparse.experiments.runner import ExperimentRecipe, ExperimentRunner, Result, Row
from sceneparse.experiments.tables import HEADLINE, markdown, score_table, time_table
from sceneparse.model.trees import Node
from sceneparse.training.scores import count_pairs

Strengths = Mapping[str, np.ndarray]  # by module, at equal steps through training
Claim = tuple[str, str, bool]  # the paper's, what was measured, and whether it holds

# Muon gives every layer the same step and our start passes the signal on, so either could hide the error.
_TRAININGS: Mapping[str, Mapping[str, Any]] = {
    "plain gradient descent, random starting weights and deep trees": {
        "head_optimizer": "sgd",
        "random_start": True,
        "merge_chance": 0.11,
    },
    "our usual training": {},
}
_MODULES = ("categorizer", "decombiner", "combiner", "mapper")
_PHASE = 0.1  # of training, which counts as early or as late
_COMPARABLE = 2.0  # a factor between two gradients
_PURE_SHARE, _ROUGHLY = 0.65, 0.05
_PURITY_IMAGES = 40


def run(runner: ExperimentRunner, name: str) -> None:
    split, sections = runner.sets.split(name), ["# The bypass error, on SIFT Flow"]
    for title, changes in _TRAININGS.items():
        sections += [f"## With {title}", *_compare(runner, split, title.split()[0], changes)]
    purity = [
        _purity_claim(runner, each) for each in PROTOCOLS if each != "daimler" and runner.sets.has(each)
    ]
    runner.write(
        *sections,
        "## Pure nodes",
        _claim_table(purity),
        f"Early and late are the first and last {_PHASE:.0%} of training. Comparable is within a factor of "
        f"{_COMPARABLE:.0f}, and roughly within {100 * _ROUGHLY:.0f} points. "
        "A gain must exceed two standard errors.",
    )


def _compare(runner: ExperimentRunner, split: Split, tag: str, changes: Mapping[str, Any]) -> list[str]:
    """RCPN against PN-RCPN, both trained with these `changes`."""
    protocol = PROTOCOLS["siftflow"]
    rows = [
        Row("RCPN", protocol.head("rcpn", **changes), protocol.published["RCPN"], SEEDS),
        Row(
            "PN-RCPN, equal labels",
            protocol.head("pn-rcpn", equal_labels=True, **changes),
            "80.5 / 35.3",
            SEEDS,
        ),
        Row("PN-RCPN", protocol.head("pn-rcpn", **changes), protocol.published["PN-RCPN"], SEEDS),
    ]
    results = plain, equal, pure = [runner.run(split, row) for row in rows]
    strengths = {result.row.name: _strengths(result) for result in (plain, pure)}
    gain = _gain_claim("With equal numbers of labels, PN-RCPN still beats RCPN", equal, plain)
    trees = plain.parsers[0].predict(split.train.image(0)).trees
    return [
        f"The first training image's trees are {np.mean([_depth(tree.root) for tree in trees]):.0f} deep.",
        _claim_table([*gradient_claims(*strengths.values()), gain]),
        gradient_plot(runner.figure(f"gradients-{tag}"), strengths),
        score_table(split, results),
        time_table(runner, split, results, protocol.published_times),
        label_panel(runner.figure(f"labels-{tag}"), split, results),
    ]


def _claim_table(claims: Sequence[Claim]) -> str:
    verdicts = [(claim, measured, "yes" if holds else "no") for claim, measured, holds in claims]
    return markdown(["claim", "measured", "holds"], verdicts)


def _depth(node: Node) -> int:
    return 1 + max(map(_depth, node.children)) if node.children else 0


def gradient_claims(plain: Strengths, pure: Strengths) -> list[Claim]:
    """From RCPN's gradients and PN-RCPN's."""
    points = max(1, round(_PHASE * len(plain["mapper"])))
    early, late = slice(points), slice(-points, None)

    def over_mapper(strengths: Strengths, module: str, phase: slice) -> float:
        return float(strengths[module][phase].mean() / strengths["mapper"][phase].mean())

    def trees_over_mapper(strengths: Strengths) -> tuple[str, list[float]]:
        ratios = [over_mapper(strengths, module, early) for module in ("decombiner", "combiner")]
        return "theirs are {:.2f} and {:.2f} times the mapper's".format(*ratios), ratios

    lead = min(
        each["categorizer"].mean() / each[module].mean() for each in (plain, pure) for module in _MODULES[1:]
    )
    (plain_text, plain_ratios), (pure_text, pure_ratios) = map(trees_over_mapper, (plain, pure))
    caught_up = over_mapper(plain, "combiner", late)
    return [
        ("The categorizer's gradient is the strongest", f"{lead:.2f} times the next", lead > 1),
        (
            "RCPN, early: the mapper's beats the decombiner's and the combiner's",
            plain_text,
            max(plain_ratios) < 1,
        ),
        (
            "RCPN, late: the combiner's is comparable",
            f"{caught_up:.2f} times the mapper's",
            1 / _COMPARABLE < caught_up < _COMPARABLE,
        ),
        (
            "PN-RCPN, early: the decombiner's and the combiner's beat the mapper's",
            pure_text,
            min(pure_ratios) > 1,
        ),
    ]


def _strengths(result: Result) -> Strengths:
    """The mean over the seeds."""
    records = [parser.model.training["stages"][-1]["gradients"] for parser in result.parsers]
    return {module: np.mean([record[module] for record in records], axis=0) for module in _MODULES}


def _gain_claim(claim: str, better: Result, worse: Result) -> Claim:
    measured, holds = [], True
    for name in ("pixel", "class"):
        ours, theirs = (
            np.array([HEADLINE[name](each) for each in result.scores]) for result in (better, worse)
        )
        gain = ours.mean() - theirs.mean()
        error = np.sqrt((ours.var(ddof=1) + theirs.var(ddof=1)) / len(ours))
        measured.append(f"{name} {100 * gain:+.1f} ± {100 * error:.1f}")
        holds &= bool(gain > 2 * error)
    return claim, ", ".join(measured), holds


def _purity_claim(runner: ExperimentRunner, name: str) -> Claim:
    split = runner.sets.split(name)
    # Trees are random whatever the weights, so an untrained model serves.
    parser = runner.model(
        split, ExperimentRecipe("rcpn", 1, {**PROTOCOLS[name].head_settings, "test_trees": 2})
    )
    images = spread(split.train, _PURITY_IMAGES)
    share = np.mean(
        [pure_share(parser.predict(images.image(i)), images.labels(i)) for i in range(len(images))]
    )
    claim = f"Roughly {_PURE_SHARE:.0%} of internal nodes are pure: {name}"
    return claim, f"{share:.0%}", bool(abs(share - _PURE_SHARE) <= _ROUGHLY)


def pure_share(parse: sceneparse.Parse, truth: np.ndarray) -> float:
    """Of the trees' internal nodes, those whose superpixels are all labelled, and all alike."""
    assert parse.superpixels is not None
    counts = count_pairs(parse.superpixels, truth, (int(parse.superpixels.max()) + 1, len(parse.classes)))
    labels = np.where(counts.any(axis=1), counts.argmax(axis=1), -1)
    under: Sequence[np.ndarray] = [
        labels[node.superpixels] for tree in parse.trees for node in tree.nodes if node.children
    ]
    return float(np.mean([each.min() == each.max() >= 0 for each in under]))
