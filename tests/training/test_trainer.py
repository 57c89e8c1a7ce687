from types import SimpleNamespace

import pytest
import torch
from torch import nn

from sceneparse import SceneParseError
from sceneparse.core.progress import Progress
from sceneparse.training import trainer
from sceneparse.training.optimizers import OptimizerSettings
from sceneparse.training.trainer import StageBudget, Trainer


@pytest.fixture
def clock(monkeypatch):
    """A clock that moves only when told to."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(trainer, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def start(folder, clock, seconds=None):
    return Trainer(
        folder / "run.pt", seed=3, seconds=seconds, started=clock.now, progress=Progress(quiet=True)
    )


def fit(run, clock, optimizer, interrupt_at=None):
    """Two stages of ten steps, each step seven seconds long. Returns the weights and the steps taken."""
    torch.manual_seed(0)
    layers, steps = [nn.Linear(4, 3), nn.Linear(4, 3)], []
    for name, layer in zip("ab", layers, strict=True):

        def loss(shift, layer=layer):
            if len(steps) == interrupt_at:
                raise KeyboardInterrupt
            steps.append(None)
            clock.now += 7
            inputs = torch.randn(8, 4) + shift
            return layer(inputs.to(run.device)).float().square().mean()

        run.optimise(
            name,
            StageBudget(0.5, 10),
            layer,
            lambda random: random.normal(),
            loss,
            OptimizerSettings(optimizer, 0.05),
        )
    return [layer.weight for layer in layers], len(steps)


@pytest.mark.parametrize("optimizer", ["soap", "muon", "adamw", "sgd"])
def test_a_resumed_run_repeats_little_and_ends_with_the_same_weights(tmp_path, clock, optimizer):
    expected, _ = fit(start(tmp_path / "whole", clock), clock, optimizer)
    with pytest.raises(KeyboardInterrupt):
        fit(start(tmp_path, clock), clock, optimizer, interrupt_at=17)
    resumed, steps = fit(start(tmp_path, clock), clock, optimizer)
    assert steps == 5
    torch.testing.assert_close(resumed, expected, rtol=0, atol=0)


def test_drawing_ahead_as_for_a_gpu_changes_no_weight(tmp_path, clock, monkeypatch):
    expected, _ = fit(start(tmp_path / "in turn", clock), clock, "muon")
    monkeypatch.setattr(trainer, "CPU", None)
    torch.testing.assert_close(fit(start(tmp_path, clock), clock, "muon")[0], expected, rtol=0, atol=0)


def test_each_parts_gradient_strength_is_recorded(tmp_path, clock):
    parts = nn.ModuleDict({"strong": nn.Linear(3, 2), "weak": nn.Linear(5, 1)})

    def loss(_):
        return sum(factor * sum(map(torch.sum, parts[name].parameters())) for name, factor in factors.items())

    factors, run = {"strong": 8, "weak": -0.5}, start(tmp_path, clock)
    run.optimise("a", StageBudget(1, 3), parts, id, loss, OptimizerSettings("sgd", 0.1))
    assert run.history()[0]["gradients"] == {"strong": [8] * 3, "weak": [0.5] * 3}


def test_stages_share_the_time_and_never_overrun_it(tmp_path, clock):
    def work(step, progress):
        clock.now += 3

    run = start(tmp_path, clock, seconds=100)
    assert run.repeat("quarter", StageBudget(0.25, 1), work) == 8
    assert run.repeat("capped", StageBudget(0.5, 1, most=2), work) == 2
    assert run.repeat("rest", StageBudget(1.0, 1), work) == 23
    assert clock.now == 99


def test_time_away_between_interruption_and_resuming_is_not_counted(tmp_path, clock):
    with pytest.raises(KeyboardInterrupt):
        fit(start(tmp_path, clock, seconds=200), clock, "sgd", interrupt_at=6)
    clock.now += 10_000
    assert start(tmp_path, clock, seconds=200).seconds_left == 165


def test_divergence_is_an_error_not_a_model(tmp_path, clock):
    layer = nn.Linear(2, 2)
    with pytest.raises(SceneParseError, match="diverged"):
        start(tmp_path, clock).optimise(
            "a",
            StageBudget(1, 3),
            layer,
            id,
            lambda _: layer.weight.sum() * torch.nan,
            OptimizerSettings("sgd", 1),
        )


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", bytes(500)])
def test_a_damaged_checkpoint_starts_afresh(tmp_path, clock, content):
    (tmp_path / "run.pt").write_bytes(content)
    assert fit(start(tmp_path, clock), clock, "sgd")[1] == 20
