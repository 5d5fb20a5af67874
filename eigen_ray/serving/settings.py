"""How to serve."""

import hashlib
import ipaddress
import os
from typing import Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from eigen_ray.errors import EigenRayError
from eigen_ray.reading.limits import Limits

KEY_VARIABLE = "EIGEN_RAY_API_KEY"
_SHORTEST_KEY = 16


class ServingSettings(BaseModel):
    """docs/serving.md explains each setting."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=1, le=65535)
    min_replicas: NonNegativeInt = 1
    max_replicas: PositiveInt | None = None
    max_readers: PositiveInt | None = None
    upscale_delay: NonNegativeFloat = 3
    downscale_delay: NonNegativeFloat = 300
    queue: PositiveInt = 64
    timeout: PositiveFloat = 120
    limits: Limits = Limits(megabytes=25, pages=200, megapixels=100, memory=4, deadline=30)

    @model_validator(mode="after")
    def _check_replicas(self) -> Self:
        if self.min_replicas > (self.max_replicas or self.min_replicas):
            raise ValueError("--min-replicas exceeds --max-replicas")
        return self


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def digest_of(key: str) -> bytes:
    """Only this leaves the process that read the key, so Ray never stores or shows the key."""
    return hashlib.sha256(key.encode()).digest()


def key_digest(host: str) -> bytes | None:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not key and not is_loopback(host):
        raise EigenRayError(
            f"Listening on {host} lets other machines in, so it needs a key. Set {KEY_VARIABLE}."
        )
    if key and (len(key) < _SHORTEST_KEY or not key.isascii()):
        raise EigenRayError(
            f"{KEY_VARIABLE} needs at least {_SHORTEST_KEY} characters, all ASCII. "
            "`openssl rand -hex 32` makes one."
        )
    return digest_of(key) if key else None
