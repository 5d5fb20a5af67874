"""Which version of each type is being served."""

import logging
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray

from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.model import ModelCard
from eigen_ray.reading.limits import Limits
from eigen_ray.serving.versions import Snapshot, files_of

log = logging.getLogger("ray.serve")

_WATCH_SECONDS = 1


@dataclass(frozen=True)
class Release:
    """A version that was tried out. It travels with each request, so replicas never disagree.

    `snapshot` refers to its files in Ray's object store, where no later edit can reach them.
    """

    version: str
    card: ModelCard
    snapshot: Any


class Catalogue:
    """Watches each type's folder. `refused` has the reason where its contents are not served."""

    def __init__(self, folders: Mapping[str, Path], limits: Limits) -> None:
        self._folders, self._limits = folders, limits
        self._tried = {name: _signature(folder) for name, folder in folders.items()}
        self.releases = {name: self._release(name) for name in folders}
        self.refused: dict[str, str] = {}
        threading.Thread(target=self._watch, daemon=True).start()

    def _release(self, name: str) -> Release:
        snapshot = Snapshot.of(self._folders[name])
        card = snapshot.try_out(self._folders[name], self._limits, name)
        slim = card.model_copy(update={"labelled": [], "training": {}})
        return Release(snapshot.version, slim, ray.put(snapshot))

    def _watch(self) -> None:
        seen = dict(self._tried)
        while True:
            time.sleep(_WATCH_SECONDS)
            for name, folder in self._folders.items():
                before, seen[name] = seen[name], _signature(folder)
                # A folder that is still changing is being copied.
                if before == seen[name] != self._tried[name]:
                    self._tried[name] = before
                    self._update(name)

    def _update(self, name: str) -> None:
        try:
            self.releases[name] = self._release(name)
            self.refused.pop(name, None)
        except (EigenRayError, OSError) as error:
            self.refused[name] = str(error)
            log.warning("%s Version %s goes on serving.", error, self.releases[name].version)


def _signature(folder: Path) -> object:
    try:
        facts = [(path, path.stat()) for path in files_of(folder)]
    except OSError:
        return None
    return [(path, s.st_ino, s.st_size, s.st_mtime_ns) for path, s in facts]
