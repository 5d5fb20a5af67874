"""Sending a command to a cluster through the Ray Jobs API."""

import asyncio
import json
import logging
import os
import shlex
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from eigen_ray import starters
from eigen_ray.cluster.visibility import Witness, witness_of_input, witness_of_output
from eigen_ray.errors import EigenRayError
from eigen_ray.extraction.model import CARD, Model
from eigen_ray.privacy import silence_telemetry
from eigen_ray.storage import Location, PathLike
from eigen_ray.training.sources import Source

_PACKAGE = Path(__file__).parents[1]
_PATHS = "paths.json"


class Parcel(ExitStack):
    """What travels with a job. Each method gives an argument as the job must say it.

    Code travels. Documents, labels and models are private or large, and stay where they are.
    """

    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._inputs: dict[str, Witness | None] = {}
        self._outputs: dict[str, Witness | None] = {}

    def input(self, given: PathLike) -> str:
        if _is_remote(given):
            return str(given)
        path = Location.of(given).path
        self._inputs[path] = witness_of_input(Path(path))
        return path

    def output(self, given: PathLike) -> str:
        if _is_remote(given):
            return str(given)
        path = Location.of(given).path
        self._outputs[path] = witness_of_output(Path(path), self)
        return path

    def folder_or_name(self, given: str) -> str:
        return self.input(given) if Path(given).is_dir() else given

    def type_or_model(self, given: PathLike) -> str:
        folder = Path(given).expanduser()
        if (folder / CARD).exists() or not (folder / "type.yaml").exists():
            is_starter = str(given) in starters.starter_names() and not (folder / CARD).exists()
            return str(given) if is_starter else self.input(given)
        Model.open(folder)  # A slip in the rules is better found here.
        copy = Path(tempfile.mkdtemp(prefix="type-", dir=self.folder))
        for name in ("type.yaml", "rules.py"):
            with suppress(FileNotFoundError):
                shutil.copyfile(folder / name, copy / name)
        return f"./{copy.name}"

    def source(self, given: PathLike) -> str:
        if not Path(given).expanduser().exists():
            return self.input(given)
        source = Source.of(given)
        assert isinstance(source.docs, list), "it came from a file"
        places = {
            "type": self.type_or_model(source.type),
            "docs": list(map(self.input, source.docs)),
            "labels": self.input(source.labels),
        }
        name = f"source-{len(list(self.folder.iterdir()))}.yaml"
        (self.folder / name).write_text(json.dumps(places, ensure_ascii=False), "utf-8")
        return name

    def entry_point(self, arguments: Sequence[str]) -> str:
        paths = {"inputs": self._inputs, "outputs": self._outputs}
        (self.folder / _PATHS).write_text(json.dumps(paths))
        check = ["python", "-m", "eigen_ray.cluster.visibility", _PATHS]
        command = ["python", "-m", "eigen_ray.cli", *arguments]
        # Nodes that share a disk each unpack the parcel anew, in place of the folder we are in.
        return f'{shlex.join(check)} && cd "$PWD" && {shlex.join(command)}'


def submit(
    parcel: Parcel, arguments: Sequence[str], address: str, show: Callable[[str], object]
) -> int:
    """Run a command as a job, showing its log, and give its exit status."""
    client = _client(address)
    try:
        job = client.submit_job(
            entrypoint=parcel.entry_point(arguments),
            runtime_env={"working_dir": str(parcel.folder), "py_modules": [str(_PACKAGE)]},
        )
        show(f"Submitted {job}. It goes on if you interrupt this; `ray job stop {job}` ends it.\n")
        asyncio.run(_follow(client, job, show))
        while not (info := client.get_job_info(job)).status.is_terminal():
            time.sleep(1)
    except (OSError, RuntimeError) as error:
        raise EigenRayError(f"Lost the cluster at {address}: {_first_line(error)}") from None
    if info.driver_exit_code not in (0, 1, 2) or info.status == "STOPPED":
        raise EigenRayError(f"The job ended as {info.status}: {_first_line(info.message)}")
    return info.driver_exit_code


def _client(address: str) -> Any:
    if not address.startswith(("http://", "https://")):
        raise EigenRayError(
            f"{address} is not a dashboard's URL. Give one like http://127.0.0.1:8265."
        )
    silence_telemetry()
    # Ray lets either variable overrule the address that it is given.
    os.environ["RAY_API_SERVER_ADDRESS"] = address
    from ray.job_submission import JobSubmissionClient

    for name in ("modules.dashboard_sdk", "modules.job.sdk"):
        logging.getLogger(f"ray.dashboard.{name}").setLevel(logging.ERROR)
    logging.getLogger("ray._private.runtime_env.packaging").setLevel(logging.ERROR)
    try:
        return JobSubmissionClient(address)
    except Exception as error:  # Ray raises several kinds, with no common base.
        raise EigenRayError(
            f"Cannot reach the Jobs API at {address}: {_first_line(error)} "
            "Check --address and RAY_AUTH_TOKEN."
        ) from None


async def _follow(client: Any, job: str, show: Callable[[str], object]) -> None:
    async for text in client.tail_job_logs(job):
        show(text)


def _is_remote(given: PathLike) -> bool:
    return "://" in str(given) and not str(given).startswith("file://")


def _first_line(message: object) -> str:
    return str(message).strip().partition("\n")[0]
