"""How large a document may be, and how long a page may take."""

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt

from eigen_ray.errors import DocumentError


class Limits(BaseModel):
    """`megapixels`, `words` and `deadline` (s) apply to a page; `memory` (GB) to a process."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    megabytes: PositiveFloat = 500
    pages: PositiveInt = 2000
    megapixels: PositiveFloat = 250
    words: PositiveInt = 50_000
    memory: PositiveFloat = 8
    deadline: PositiveFloat = 120

    def check(self, name: str, amount: float) -> None:
        limit = getattr(self, name)
        if amount > limit:
            raise DocumentError(
                "too large",
                f"{amount:.6g} {name} against a limit of {limit:g}; split it or raise --max-{name}",
            )
