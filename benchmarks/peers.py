"""The peers: LR-ASPP on MobileNetV3, and segmentation-models-pytorch's FPN and U-Net on ResNet-18.

They start from ImageNet weights and get sceneparse's own augmentation, class weights, schedule and
speed-ups, with AdamW. They train on every training image, and their clock starts once the data and
weights are loaded.
"""

import tempfile
import time
from collections import OrderedDict
from functools import partial
from pathlib import Path

import numpy as np
import segmentation_models_pytorch as smp
import timm
import torch
from public_data import open_split
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.models.segmentation.lraspp import LRASPPHead

from sceneparse.core.progress import Progress
from sceneparse.methods.catalogue import METHODS
from sceneparse.nets.optimised.depthwise import speed_up_depthwise
from sceneparse.runtime.device import mixed_precision
from sceneparse.training.examples import Examples
from sceneparse.training.losses import pixel_loss
from sceneparse.training.optimizers import OptimizerSettings
from sceneparse.training.scores import Scores, confusion_matrix
from sceneparse.training.trainer import StageBudget, Trainer

PEERS = ("lraspp", "fpn", "unet")


class LRASPP(nn.Module):
    """torchvision's head on timm's MobileNetV3, whose last stage is dilated as in torchvision."""

    def __init__(self, classes: int, pretrained: bool) -> None:
        super().__init__()
        self.trunk = timm.create_model(
            "mobilenetv3_large_100.ra_in1k",
            pretrained,
            features_only=True,
            out_indices=(2, 4),
            output_stride=16,
        )
        self.head = LRASPPHead(*self.trunk.feature_info.channels(), classes, 128)

    def forward(self, planes: Tensor) -> Tensor:
        low, high = self.trunk(planes)
        return F.interpolate(self.head(OrderedDict(low=low, high=high)), planes.shape[2:], mode="bilinear")


class Peer(nn.Module):
    """N×H×W×3 uint8 → N×C×H×W scores."""

    def __init__(self, name: str, classes: int, pretrained: bool = True) -> None:
        super().__init__()
        if name == "lraspp":
            self.network = LRASPP(classes, pretrained)
        else:
            weights = "imagenet" if pretrained else None
            self.network = smp.create_model(name, "tu-resnet18.a1_in1k", weights, classes=classes)
        speed_up_depthwise(self.network)
        self.multiple = 1 if name == "lraspp" else 32
        self.register_buffer("mean", 255 * torch.tensor(timm.data.IMAGENET_DEFAULT_MEAN)[:, None, None])
        self.register_buffer("deviation", 255 * torch.tensor(timm.data.IMAGENET_DEFAULT_STD)[:, None, None])

    def forward(self, images: Tensor) -> Tensor:
        planes = (images.permute(0, 3, 1, 2).float() - self.mean) / self.deviation
        if self.multiple == 1:
            return self.network(planes)
        height, width = planes.shape[2:]
        planes = F.pad(planes, (0, -width % self.multiple, 0, -height % self.multiple))
        return self.network(planes)[..., :height, :width]


def train_and_score(name: str, data: str, seconds: float) -> Scores:
    examples, test = Examples(open_split(data, "train"), 10**7), open_split(data, "test")
    classes, class_weights = len(test.classes), examples.class_weights(METHODS["fast"].training.balance)
    torch.manual_seed(0)
    peer = Peer(name, classes).to(memory_format=torch.channels_last)

    draw = partial(examples.windows, count=8, size=(224, 224))

    def loss_of(batch: tuple[np.ndarray, np.ndarray]) -> Tensor:
        images, labels = batch
        return pixel_loss(peer(torch.as_tensor(images, device=trainer.device)), labels, class_weights)

    with tempfile.TemporaryDirectory() as folder:
        trainer = Trainer(
            Path(folder, "run.pt"),
            seed=0,
            seconds=seconds,
            started=time.monotonic(),
            progress=Progress(quiet=True),
        )
        trainer.optimise(
            name, StageBudget(1, 1), peer, draw, loss_of, OptimizerSettings("adamw", 1e-3, decay=0.01)
        )

    confusion = np.zeros((classes, classes), np.int64)
    with torch.inference_mode(), mixed_precision(trainer.device):
        for index in range(len(test)):
            scores = peer(torch.tensor(test.image(index), device=trainer.device)[None])
            confusion += confusion_matrix(test.labels(index), scores[0].argmax(0).cpu().numpy(), classes)
    return Scores(test.classes, confusion)
