"""What to tell someone whose labels are in a kind of file that is not read."""

from collections import Counter

from sceneparse.core.text import count, some
from sceneparse.data.folders import IMAGE_SUFFIXES, Tree, suffix

_REMEDIES = {
    ".mat .npy .npz .h5 .hdf5 .nii .nrrd .mha .mhd .pkl .pt": "save each array of labels as a PNG in masks/",
    ".shp .geojson .gpkg .kml .kmz": "rasterise the shapes to a PNG in masks/, at their image's size",
    ".xml .txt .csv .roi .ndjson .jsonl": "export the labels again as masks or as COCO",
    ".json": "the JSON is neither LabelMe's nor COCO's, so export the labels again as masks or as COCO",
    ".gif .gtif .jp2 .psd .xcf .dcm .czi .nd2 .lif .svs .exr .avif .jfif": "save the pictures as PNG or TIFF",
    ".zip .tar .tgz .gz .7z .rar": "unpack the archives",
}
_REMEDY = {ending: remedy for endings, remedy in _REMEDIES.items() for ending in endings.split()}
_SIDECARS = {".shx", ".dbf", ".prj", ".cpg", ".qix", ".tfw", ".jgw", ".pgw"}  # parts of another file


def passed_over(everything: Tree, read: Tree) -> str:
    """The end of a message, or nothing. `read` is the folder without its predictions."""
    described = set(read.named("classes.txt", "classes.csv", "classes.json", "labelmap.txt", "readme.txt"))
    endings = Counter(suffix(file.replace(".nii.gz", ".nii")) for file in read.files if file not in described)
    kinds = [ending for ending, _ in endings.most_common() if ending not in IMAGE_SUFFIXES | _SIDECARS | {""}]
    kinds.sort(key=lambda ending: ending not in _REMEDY)
    text = ""
    if kinds:
        text = f"; passed over {some((count(endings[ending], f'{ending} file') for ending in kinds), 4)}"
    if remedies := list(dict.fromkeys(_REMEDY[ending] for ending in kinds[:4] if ending in _REMEDY)):
        text += f" (if they hold the data, {', and '.join(remedies)})"
    if predicted := len(everything.files) - len(read.files):
        text += (
            f"; passed over {count(predicted, 'file')} that predict wrote (correct them first, "
            "or give their labelme/ or coco/ folder to take them as they are)"
        )
    return text
