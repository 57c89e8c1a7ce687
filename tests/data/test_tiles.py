import numpy as np
from scenes import NAMES, scenes

from sceneparse.data import Dataset, open_dataset
from sceneparse.data.tiles import cut_into_tiles


def test_cutting_keeps_every_labelled_tile_and_decodes_each_image_once(monkeypatch):
    (large, labels), (small, few) = scenes(1, size=(64, 96)) + scenes(1, size=(20, 32))
    labels[:32, :32] = 255
    whole = open_dataset([(large, labels), (small, few)], classes=NAMES)
    decoded, decode = [], Dataset.image
    monkeypatch.setattr(Dataset, "image", lambda self, i: decoded.append((self, i)) or decode(self, i))

    tiles = cut_into_tiles(whole, 32).dataset
    assert tiles.names == ["0 at 32,0", "0 at 64,0", "0 at 0,32", "0 at 32,32", "0 at 64,32", "1 at 0,0"]
    assert tiles.sizes.tolist() == [[32, 32]] * 6
    assert len(set(tiles.digests)) == 6
    assert np.array_equal(tiles.pixel_counts.sum(axis=0), whole.pixel_counts.sum(axis=0))
    assert np.array_equal(tiles.image(4), large[32:, 64:])
    assert np.array_equal(tiles.subset([4]).labels(0), labels[32:, 64:])
    assert np.array_equal(tiles.image(5)[:20], small)
    assert (tiles.labels(5)[20:] == 255).all()
    assert tiles.labels(5).dtype == np.uint8
    assert [index for dataset, index in decoded if dataset is whole] == [0, 1]
