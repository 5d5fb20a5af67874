"""The ids of files."""

from collections import Counter, defaultdict
from pathlib import PurePosixPath
from unicodedata import normalize


def name_files(paths: list[str], depths: list[int]) -> list[str]:
    """Each path's last `depth` parts without the extension, and more where ids would clash.

    >>> name_files(["/a/x.jpg", "/a/x.pdf", "/a/y.jpg", "/b/y.jpg", "/b/z.jpg"], [1] * 5)
    ['x.jpg', 'x.pdf', 'a/y', 'b/y', 'z']
    """
    # macOS stores accents apart from their letters; a label sheet does not.
    paths = [normalize("NFC", path) for path in paths]
    stems = [path.removesuffix(PurePosixPath(path).suffix) for path in paths]
    shared = Counter(stems)
    names = [path if shared[stem] > 1 else stem for path, stem in zip(paths, stems, strict=True)]
    depths = list(depths)
    while True:
        ids = ["/".join(n.split("/")[-depth:]) for n, depth in zip(names, depths, strict=True)]
        holders = defaultdict(list)
        for index, id in enumerate(ids):
            holders[id].append(index)
        clashing = [index for group in holders.values() if len(group) > 1 for index in group]
        growing = [index for index in clashing if depths[index] <= names[index].count("/")]
        if not growing:
            for index in clashing:  # Such as x.pdf.jpg beside x.pdf and x.png.
                ids[index] = paths[index]
            return ids
        for index in growing:
            depths[index] += 1
