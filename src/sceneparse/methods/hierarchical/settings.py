"""The hierarchical pipeline's settings. The defaults are the paper's RCPN on Stanford Background."""

from dataclasses import dataclass
from typing import Literal

from sceneparse.methods.settings import ModelSettings, TrainingSettings


@dataclass(frozen=True)
class HierarchicalSettings(ModelSettings):
    # A timm name; empty for the paper's CNN.
    backbone: str = ""
    # Whether the feature network learns, under a per-pixel softmax, before it is frozen.
    train_features: bool = True
    # Whether a fine-tuned backbone's pyramid also sees the mean of its deepest layer.
    global_context: bool = False
    scales: Literal[1, 2, 3] = 1
    # The area that a backbone is fed, as a multiple of `working_pixels`. 0 chooses by the time allowed.
    feature_area: float = 1.0
    # The feature network's input has sides that are multiples of this. Training reads it off the network.
    size_multiple: int = 1
    superpixel_method: Literal["ers", "slic"] = "ers"
    # 0 takes the number from the working size.
    superpixels: int = 100
    # 2 finds superpixels at half resolution.
    superpixel_step: Literal[1, 2] = 1
    # Whether each superpixel's mean colour and place join its features.
    appearance: bool = False
    head: Literal["pixels", "plain", "trees"] = "trees"
    width: int = 60
    residual: bool = False
    similar_first: bool = False
    # Of each pair of neighbours, in each round of growing a tree. A lower one gives deeper trees.
    merge_chance: float = 1.0
    test_trees: int = 40
    # A residual head also works without its trees. Training turns this off where they do not help.
    context: bool = True
    decode: Literal["vote", "mrf"] = "vote"
    refine: bool = False
    # With "onnx", the model file also carries ONNX graphs, and predicting needs no PyTorch.
    runtime: Literal["torch", "onnx"] = "torch"


@dataclass(frozen=True)
class HierarchicalTraining(TrainingSettings):
    head_optimizer: Literal["soap", "muon", "adamw", "sgd"] = "muon"
    # Whether all four modules start random. Otherwise the two in the tree start as the mean of their inputs.
    random_start: bool = False
    dropout: float = 0.2
    # The head's weight decay.
    decay: float = 0.1
    # Once the head is trained, its odds are multiplied by frequency^−prior_shift. Unlike `balance`, this
    # still helps a rare class when the head gets all of its training examples right.
    prior_shift: float = 0.0
    pure_nodes: bool = False
    # Drop as many leaves' labels as there are pure nodes: the control experiment of section 4.1.1.
    equal_labels: bool = False
    # The share of a pure node's target that is spread over all classes. The MRF reads the nodes' scores
    # as costs, and sure ones would erase every small region beneath them.
    node_smoothing: float = 0.0
    # Whether a leaf learns its mix of classes, weighted by area, in place of its commonest class.
    soft_targets: bool = False
    train_trees: int = 10
    # The pixel accuracy and mean IoU, in sum, that residual trees must gain in validation to be kept.
    least_tree_gain: float = 0.0
