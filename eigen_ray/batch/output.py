"""Bringing an output up to date with its inputs."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock, Timeout

from eigen_ray.batch.exports import SUFFIXES, Export
from eigen_ray.batch.inputs import Input
from eigen_ray.batch.listing import Listing
from eigen_ray.batch.store import Entry, Manifest, Store
from eigen_ray.batch.summary import Summary
from eigen_ray.batch.work import WorkFolder
from eigen_ray.errors import EigenRayError
from eigen_ray.storage import Location

log = logging.getLogger(__name__)

Work = Callable[[Mapping[str, str]], Iterable[pa.Table]]
"""Runs the steps over all inputs, given the fingerprints that the output holds by id."""


class Output:
    """A Parquet folder, or a file that is exported from one in the work folder."""

    def __init__(
        self,
        out: Location,
        work: WorkFolder,
        manifest: Manifest,
        listing: Listing,
        *,
        overwrite: bool,
    ) -> None:
        self._manifest, self._listing, self._overwrite = manifest, listing, overwrite
        self.store, self._export = Store(out), None
        if out.name.lower().endswith(SUFFIXES):
            self.store = Store(work.location / "outputs" / str(out).replace("/", "%")[-200:])
            ids = [item.id for item in listing.inputs]
            self._export = Export(out, self.store, manifest, ids)

    def update(self, work: Work, job: str, *, retry_failed: bool) -> Summary:
        """`job` starts the fingerprint of every row made with this run's model and settings."""
        self._check_ownership()
        with self._lock():
            held = self._open(job)
            known = {
                id: entry.fingerprint
                for id, entry in held.items()
                if entry.fingerprint and not (retry_failed and entry.error)
            }
            summary = Summary(skipped=self._listing.skipped.copy())
            try:
                self.store.append(_fresh(table, held, summary) for table in work(known))
            finally:
                self.store.prune()
            if self._export:
                self._check_ownership()  # Someone may have edited the file during a long run.
                self._export.write()
        return summary

    def _check_ownership(self) -> None:
        location = self.store.location
        if self._export and not self._overwrite:
            self._export.check()
        elif not self._export and not self.store.exists() and self._holds_other_files():
            raise EigenRayError(
                f"{location} exists, and is not an eigen-ray output. Choose another --out."
            )

    def _holds_other_files(self) -> bool:
        location = self.store.location
        return location.info().is_file or location.is_occupied()

    @contextmanager
    def _lock(self) -> Iterator[None]:
        location = self.store.location
        if not self.store.exists():
            self.store.describe(self._manifest)
        if location.root is not None:  # Object stores have no locks.
            yield
            return
        try:
            with FileLock(Path(location.path, ".lock"), blocking=False):
                for draft in Path(location.path).glob(".*.draft"):
                    draft.unlink()
                yield
        except Timeout:
            raise EigenRayError(
                f"Another run is writing to {location}. Wait for it, or choose another --out."
            ) from None

    def _open(self, job: str) -> dict[str, Entry]:
        """Drop the rows that have no place after this run, and give the rest."""
        held, inputs = self.store.index(), self._listing.inputs
        wanted, sources = {item.id for item in inputs}, {item.source for item in inputs}
        others = {id: entry for id, entry in held.items() if id not in wanted}
        before = self.store.manifest()
        if (before.holds, before.type) != (self._manifest.holds, self._manifest.type):
            if before.holds != self._manifest.holds or others:
                self._refuse_to_lose(f"{before.holds} of another kind")
            unwanted = set(held)
        elif self._overwrite or self._export:
            unwanted = set(others)
        else:
            # A folder gathers the results of many runs: inputs may be moved away once done.
            unwanted = {id for id, entry in others.items() if entry.source in sources}
            self._guard({id: e for id, e in others.items() if id not in unwanted}, held, job)
        self.store.prune(unwanted)
        self.store.describe(self._manifest)
        return {id: entry for id, entry in held.items() if id not in unwanted}

    def _guard(self, others: dict[str, Entry], held: dict[str, Entry], job: str) -> None:
        for item in self._listing.inputs:
            if item.id in held and _is_another_file(held[item.id], item):
                self._refuse_to_lose(f"{held[item.id].source}, whose id {item.source} shares")
        if any(not (entry.fingerprint or job).startswith(job) for entry in others.values()):
            self._refuse_to_lose("other documents, done with another model or OCR setting")
        if others:
            log.warning(
                "%s keeps %d earlier documents that are not among these inputs. "
                "Pass --overwrite to drop them.",
                self.store.location,
                len(others),
            )

    def _refuse_to_lose(self, what: str) -> None:
        if not (self._overwrite or self._export):
            raise EigenRayError(
                f"{self.store.location} already holds {what}. "
                "Choose another --out, or pass --overwrite to keep only this run's results."
            )


def _is_another_file(entry: Entry, item: Input) -> bool:
    if entry.source == item.source or "://" in entry.source:
        return entry.source != item.source
    earlier = Location.of(entry.source)
    return item.kind != "row" and earlier != item.location and earlier.exists()


def _fresh(table: pa.Table, held: dict[str, Entry], summary: Summary) -> pa.Table:
    """Count a table's rows, and give those that the output lacks."""
    columns = table.select(["id", "error", "unchanged"]).to_pydict().values()
    for id, error, unchanged in zip(*columns, strict=True):
        summary.count(id, held[id].error if unchanged else error, unchanged=unchanged)
    return table.filter(pc.invert(table["unchanged"])).drop_columns("unchanged")
